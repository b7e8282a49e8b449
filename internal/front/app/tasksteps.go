package app

import (
	"context"
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/merge"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/runner"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/status"
)

// describeTasks describes tasks, with the next step for each task that needs one.
func (s *Session) describeTasks(ctx context.Context, v *view.View, tasks []task.Task) []api.Task {
	return api.Each(tasks, func(t task.Task) api.Task {
		described := api.NewTask(t)
		described.Next = s.nextStep(ctx, v, t)
		return described
	})
}

// nextStep tells the user what to do about a task. It returns "" if there is nothing to do.
func (s *Session) nextStep(ctx context.Context, v *view.View, t task.Task) string {
	where := result.ShortPath(s.Root(), t.Worktree)
	notes, _ := task.NewStore(v.Workspace.State).Notes(t) // The next run reports the error.
	held := runner.HeldWorktree(v, t)
	switch {
	case t.Status == task.Cancelled && t.BranchTip != "":
		return s.front.Step(problem.RunOn("drop its work with", "release-and-cleanup", v.NameOfBranch(t.Branch), "--delete-branch"))
	case t.Status == task.Cancelled:
		return ""
	case t.Status == task.NeedsAttention && t.Worktree == "" && share.HasUnpushedResult(v.Workspace, t.ID):
		return "run work --push again"
	case runner.RunHasDied(v.Workspace, t):
		return s.front.Step(status.DeadRunHint())
	case t.Merged && len(notes) > 0:
		return s.front.Step(problem.RunOn("it landed without your note; to dismiss this:", "send", t.ID, "--drop"))
	case t.Merged || t.Status == task.InProgress:
		return ""
	case t.Status != task.Completed && held != "":
		return s.front.Step(problem.RunOn("when the work there is done,", "release", held)) + ", then run work again"
	case t.Lost:
		return s.front.Step(problem.RunOn("bring its branch back with", "restore", t.Branch))
	case len(notes) > 0 && t.Status == task.Completed && v.Shared.Board.TaskNamed(t.ID).Completes(t.Hash):
		return "run work without --push, to give its agent the note that is waiting"
	case len(notes) > 0:
		return "run work again, to give its agent the note that is waiting"
	case t.Status == task.Pending && len(t.BlockedBy) > 0:
		return "run work again"
	case t.Status == task.Pending && t.Pull != nil:
		return "run work again with --pr and --wait"
	case t.Status == task.Pending && t.Detail != "" && t.SetBackAt.IsZero(): // A task in a live run's queue has no detail.
		return "run work again"
	case t.Status == task.NeedsAttention && t.MergeErrorCode == problem.LocalChanges:
		return "commit those changes or move them away, then run work again"
	case t.Status == task.NeedsAttention && t.MergeErrorCode == problem.Conflict && t.BranchTip != "":
		return s.stepForConflict(ctx, v, t)
	case t.Status == task.NeedsAttention && t.Feedback != nil && (t.Worktree != "" || t.Branch == "" || t.Pull != nil):
		return s.stepForFeedback(v, t)
	case t.Status == task.NeedsAttention && t.Pull != nil && t.Tip != "":
		return "put that right, then run work again"
	case t.Status == task.Failed && t.Worktree != "" && (t.Conversation != nil || t.HasFinishedOnce()):
		return "run work again to go on from its files, or with --fresh to start over"
	case t.Status == task.Failed && t.Worktree != "":
		return "run work again, or " + s.front.Step(problem.RunOn("commit a fix in "+where+", then", "merge", v.NameOfBranch(t.Branch)))
	case t.Status == task.Failed && !t.Elsewhere:
		return "run work again"
	case t.Status != task.NeedsAttention:
		return ""
	case t.Stage == "" && len(t.ChangedInMain) == 0:
		return "run work again"
	case t.Worktree != "":
		return "fix it in " + where + ", then run work again"
	case t.Branch != "" && t.Tip == "":
		return "fix its branch, then run work again"
	case t.Branch != "":
		return s.front.Step(problem.RunOn("fix it, then", "merge", v.NameOfBranch(t.Branch)))
	case len(t.ChangedInMain) > 0:
		return "keep or undo those changes, then run work again or give its spec the status completed"
	}
	return ""
}

// stepForConflict is the next step for a task whose branch conflicted with trunk. It repeats merge's hints.
func (s *Session) stepForConflict(ctx context.Context, v *view.View, t task.Task) string {
	branches, err := trunk.List(ctx, v.Workspace)
	if err != nil || t.BranchTip != t.Tip { // Someone has worked on the branch since.
		return s.front.Step(problem.RunOn("once that is resolved,", "merge", v.NameOfBranch(t.Branch)))
	}
	commands := api.Each(merge.HintsToResolve(v, branches, t.Branch), s.front.Spell)
	return "resolve it with " + strings.Join(commands, " && ")
}

// stepForFeedback is the next step for a task that has feedback which its agent has not fixed.
func (s *Session) stepForFeedback(v *view.View, t task.Task) string {
	byHand := "fix it"
	switch {
	case t.Worktree != "":
		byHand += " in " + result.ShortPath(s.Root(), t.Worktree)
	case t.Branch != "":
		byHand += " on " + v.NameOfBranch(t.Branch)
	}
	again := "run work again"
	if t.Conversation == nil { // Only a named client has rounds by default.
		again += " with --rounds 1"
	}
	switch {
	case t.Stage == task.Revising:
		return again + ", or with --fresh to start over"
	case t.Feedback.Kind == feedback.Conflict && t.PausedMerge == nil && !t.HasAnswered(t.Feedback):
		return again + ", to have its agent resolve that"
	case t.Feedback.Kind == feedback.CommitHook && !t.HasAnswered(t.Feedback): // The fault may be the hook's, or the subject's.
		return byHand + ", then run work again"
	case t.HasAnswered(t.Feedback):
		return byHand + " or send a note, then run work again"
	}
	return again + ", or first " + byHand
}

// suggestMerge says how to land the completed tasks whose work is only on their branches. It is only a hint,
// so it ignores errors.
func suggestMerge(ctx context.Context, w *workspace.Workspace) {
	if !task.NewStore(w.State).Exists() {
		return
	}
	v, err := view.Load(ctx, w)
	if err != nil {
		return
	}
	tasks, _ := currentTasks(ctx, v)
	var ids []string
	for _, t := range tasks {
		if t.Status == task.Completed && t.BranchTip != "" && !t.Merged && t.Pull == nil {
			ids = append(ids, t.ID)
		}
	}
	if len(ids) > 0 {
		w.Log.Info("Completed, and not merged yet: "+text.FirstFew(ids), problem.Run("land what is ready", "merge", "--all"))
	}
}
