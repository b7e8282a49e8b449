package runner

import (
	"context"
	"reflect"
	"slices"

	"github.com/activework/activework/internal/branch/merge"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/task"
)

// BranchOf returns the branch with a task's work, or "" if there is no such task or branch.
func BranchOf(ctx context.Context, v *view.View, id string) (string, error) {
	stored, err := task.NewStore(v.Workspace.State).Find(id)
	if problem.Is(err, problem.NotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	current, err := Current(ctx, v, []task.Task{stored})
	if err != nil || current[0].BranchTip == "" && stored.Status != task.InProgress {
		return "", err
	}
	return current[0].Branch, nil
}

// NoteMerged completes the task, if any, whose branch was merged by hand. A task with
// uncommitted work stays as it is.
func NoteMerged(ctx context.Context, w *workspace.Workspace, merged merge.Merged) error {
	v, err := view.Load(ctx, w)
	if err != nil {
		return err
	}
	wasTask := false
	err = updateTasksOn(ctx, w, merged.Branch, merged.Task, func(t *task.Task) {
		wasTask = true
		if (&tracer{view: v}).hasMoreToCommit(ctx, *t) {
			return
		}
		t.Status = task.Completed
		t.Stage = task.Finished
		t.Detail = merged.How
		t.Feedback = nil
		t.Merged = true
		t.Tip = merged.Commit
		if notes, _ := task.NewStore(w.State).Notes(*t); len(notes) > 0 { // The warning is only a courtesy.
			w.Log.Warn(t.ID + ": " + landedWithoutNote)
		}
		if ownTree(v, *t) == nil {
			t.Worktree = ""
		}
	})
	if err != nil || !wasTask {
		return err
	}
	return markCarriedAlong(ctx, w, merged)
}

// markCarriedAlong marks a task as merged if its work has landed inside the squash or rebase
// of a task that depends on it.
func markCarriedAlong(ctx context.Context, w *workspace.Workspace, merged merge.Merged) error {
	rewritten, err := w.Repo.Log(ctx, []string{merged.Tip}, []string{merged.Commit})
	if err != nil || len(rewritten) < 2 {
		return err
	}
	stored, err := task.NewStore(w.State).List()
	if err != nil {
		return err
	}
	for _, carried := range stored {
		isCarried := slices.ContainsFunc(rewritten, func(commit git.Commit) bool { return commit.OID == carried.Tip })
		if !isCarried || carried.Merged || carried.Status != task.Completed {
			continue
		}
		tip, err := ownTip(ctx, w, carried)
		if err == nil && tip == carried.Tip {
			err = updateTasksOn(ctx, w, carried.Branch, carried.ID, func(t *task.Task) {
				t.Detail = "it landed as a part of " + merged.Branch
				t.Merged = true
				t.Tip = merged.Commit
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// NoteNotMerged records why the branch of a finished task did not land, if the fault is in the task's work.
func NoteNotMerged(ctx context.Context, w *workspace.Workspace, branch string, failure error) error {
	if !merge.IsFaultOfBranch(failure) {
		return nil
	}
	return updateTasksOn(ctx, w, branch, "", func(t *task.Task) {
		if t.Stage == task.Finished && t.Tip != "" && !t.Merged {
			t.Status = task.NeedsAttention
			t.Detail = problem.Summary(failure)
			t.MergeErrorCode = problem.From(failure).Code
		}
	})
}

// updateTasksOn changes the tasks whose work is on a branch. It skips a task that a live run has.
// If id is not "", it is the only task to look at.
func updateTasksOn(ctx context.Context, w *workspace.Workspace, branch, id string, change func(*task.Task)) error {
	r := newRun(w, Options{}, nil)
	if !r.store.Exists() {
		return nil
	}
	turn, err := r.waitForTasksTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	isOnBranch := func(t task.Task) bool {
		// An attempt that was rescued has no branch on record, and may have been restored.
		rescued := t.Branch == "" && t.Status != task.Completed && t.Stage != "" && w.BranchFor(t.ID) == branch
		return t.Status != task.InProgress && !t.AwaitsRerun() && (t.Branch == branch || rescued)
	}
	candidates := make([]task.Task, 1)
	if id != "" {
		candidates[0], err = r.store.Load(id)
	} else {
		candidates, err = r.store.List()
	}
	if err != nil {
		return err
	}
	_, err = r.forThoseWithoutRun(candidates, isOnBranch, func(t *task.Task) error {
		before := *t
		change(t)
		if reflect.DeepEqual(*t, before) {
			return nil
		}
		t.Branch = branch
		return r.store.Save(*t)
	})
	return err
}

// recordLanded saves which tasks have landed. Once git has pruned a task's commits, that could no longer be proved.
func (r *run) recordLanded(ctx context.Context, v *view.View) error {
	stored, err := r.store.List()
	if err != nil {
		return err
	}
	current, err := Current(ctx, v, view.Select(stored, func(t task.Task) bool { return !t.Merged }))
	if err != nil {
		return err
	}
	landed := map[string]task.Task{}
	for _, t := range view.Select(current, func(t task.Task) bool { return t.Merged }) {
		landed[t.ID] = t
	}
	hasLanded := func(t task.Task) bool { return landed[t.ID].Merged && landed[t.ID].Run == t.Run && !t.Merged }
	_, err = r.forTasksWithoutRun(hasLanded, func(t *task.Task) error { return r.store.Save(landed[t.ID]) })
	return err
}
