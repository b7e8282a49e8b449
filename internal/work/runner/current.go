package runner

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/task"
)

// Current corrects the tasks' recorded states from what git shows now. A task whose work was merged by hand
// becomes completed. A task that was recorded as merged loses that mark if trunk lacks its work.
func Current(ctx context.Context, v *view.View, tasks []task.Task) ([]task.Task, error) {
	tasks = slices.Clone(tasks)
	if !slices.ContainsFunc(tasks, hasBranchToCheck) {
		return tasks, nil
	}
	branches, err := trunk.List(ctx, v.Workspace)
	if err != nil {
		return nil, err
	}
	t := &tracer{view: v, branches: branches}
	var traces []*trace
	for i := range tasks {
		if !hasBranchToCheck(tasks[i]) {
			continue
		}
		traces = append(traces, t.trace(&tasks[i]))
	}
	if err := t.judge(ctx, traces); err != nil {
		return nil, err
	}
	for _, found := range traces {
		t.correctState(ctx, found)
	}
	return tasks, nil
}

// hasBranchToCheck reports whether git can say anything about a task.
func hasBranchToCheck(t task.Task) bool {
	return t.Branch != "" && t.Status != task.InProgress && t.Stage != task.Unchanged
}

// trace is where a task's work is.
type trace struct {
	*task.Task
	// work is the commit to judge. Its Tip is "" if there is none.
	work    landed.Branch
	verdict landed.Verdict
}

// tracer looks for the work of tasks.
type tracer struct {
	view     *view.View
	branches *trunk.Branches
	// histories is read on first use.
	histories []*rescue.History
}

func (t *tracer) trace(of *task.Task) *trace {
	found := &trace{Task: of, work: landed.Branch{Tip: of.Tip}}
	if ownTree(t.view, *of) == nil {
		of.Worktree = ""
	}
	branch := t.branchOf(*of)
	if branch != "" {
		of.Branch = branch
		of.BranchTip = t.branches.Tip(branch)
	}
	switch {
	case of.Merged:
	case branch != "":
		found.work = t.branches.Subject(branch)
	default:
		if last := t.lastSeen(*of); last.Tip != "" {
			found.work = last
		}
	}
	return found
}

// branchOf returns the task's own branch, or "". Finished work is followed through a rename.
func (t *tracer) branchOf(of task.Task) string {
	if tip := t.branches.Tip(of.Branch); tip != "" {
		tree := ownTree(t.view, of)
		if t.branches.Record(of.Branch).Task == of.ID || tip == of.Tip || tree != nil && tree.Branch == of.Branch {
			return of.Branch
		}
		return ""
	}
	if of.Stage != task.Finished || of.Merged {
		return ""
	}
	for _, branch := range t.branches.Local() {
		// An earlier attempt's branch may have been renamed to keep it.
		if isOfLatestAttempt(t.branches.Record(branch), of) {
			return branch
		}
	}
	return ""
}

// lastSeen returns the last commit of a task's branch that activework deleted, if the history still has it.
func (t *tracer) lastSeen(of task.Task) landed.Branch {
	if t.histories == nil {
		t.histories, _ = t.view.Workspace.Rescues.Histories() // Doctor reports those that cannot be read.
	}
	for _, h := range t.histories {
		if h.Deleted && h.At.After(of.Started) && h.Record != nil && h.Tip != h.Record.Fork && h.Record.Task == of.ID {
			return landed.Branch{Tip: h.Tip}
		}
	}
	return landed.Branch{}
}

// judge finds out whether each task's work has landed. It skips a commit that git no longer has.
func (t *tracer) judge(ctx context.Context, traces []*trace) error {
	var tips []string
	for _, found := range traces {
		tips = append(tips, found.work.Tip)
	}
	objects, err := t.view.Workspace.Repo.Objects(ctx, slices.DeleteFunc(tips, func(tip string) bool { return tip == "" }))
	if err != nil {
		return err
	}
	exists := map[string]bool{}
	for _, object := range objects {
		exists[object.OID] = true
	}
	traces = view.Select(traces, func(found *trace) bool { return exists[found.work.Tip] })
	var subjects []landed.Branch
	for _, found := range traces {
		subjects = append(subjects, found.work)
	}
	for i, verdict := range t.branches.ReadOnlyJudge().Verdicts(ctx, subjects) {
		traces[i].verdict = verdict
	}
	return nil
}

// correctState corrects a task's state from the verdict on its work.
func (t *tracer) correctState(ctx context.Context, found *trace) {
	state := found.verdict.State
	onTrunk := state == landed.Landed || state == landed.New && found.work.Name == ""
	switch {
	case found.AwaitsRerun():
	case onTrunk && found.work.Tip == found.DroppedAt: // Trunk has this commit only because the task's work was dropped.
	case onTrunk && !found.Merged && !t.hasMoreToCommit(ctx, *found.Task):
		found.Status = task.Completed
		found.Stage = task.Finished
		found.Detail = cmp.Or(found.verdict.Proof, "it has landed")
		found.Merged = true
		found.Feedback = nil
		found.Tip = found.work.Tip
	case state != landed.Unlanded:
	case found.BranchTip != "" && found.Merged:
		found.Merged = false
		found.Tip = found.BranchTip
		found.Detail = "it was merged, but is no longer on " + t.branches.Trunk
	case found.BranchTip == "" && found.Status == task.Completed:
		found.Merged = false
		markLost(found.Task)
	}
}

// hasMoreToCommit reports whether an unfinished task's worktree has changes. An error counts as yes.
func (t *tracer) hasMoreToCommit(ctx context.Context, of task.Task) bool {
	tree := ownTree(t.view, of)
	if tree == nil || of.Status == task.Completed {
		return false
	}
	status, err := t.view.Workspace.Repo.Pinned(tree.Admin, tree.Path).Status(ctx, git.StatusOptions{Submodules: "dirty"})
	return err != nil || len(status.Staged)+len(status.Edited)+len(status.Deleted) > 0 || of.HasFinishedOnce() && len(status.Untracked) > 0
}

// markLost records that a completed task's work cannot be found. The task does not run again by itself, since its
// work may have landed in another form.
func markLost(t *task.Task) {
	t.Status = task.NeedsAttention
	t.Lost = true
	t.Detail = "its work is not on trunk, and its branch is gone: restore that, give the spec the status completed, or change the spec to run it again"
}
