package app

import (
	"cmp"
	"context"
	"io"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/runner"
	"github.com/activework/activework/internal/work/task"
)

// LogsRequest says which log to read.
type LogsRequest struct {
	// ID is a task. The default is the latest run as a whole.
	ID string
	// Follow goes on until the task or the run has ended.
	Follow bool
	// Output, if set, gets the log as it is read, instead of the answer.
	Output io.Writer
}

// Logs reads the log of a task or of a run.
func (s *Session) Logs(ctx context.Context, req LogsRequest) (*api.Log, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	log, err := runner.FindLog(ctx, w, req.ID, req.Follow)
	if err != nil {
		return nil, err
	}
	tail := &text.Tail{Size: longestLogAnswer}
	err = log.CopyTo(ctx, cmp.Or(req.Output, io.Writer(tail)), req.Follow)
	if tail.IsCut() {
		w.Log.Warn("this is only the last 1 MiB of " + log.Path)
	}
	return &api.Log{ID: log.ID, Log: log.Path, Text: tail.String(), Truncated: tail.IsCut()}, err
}

// longestLogAnswer is the most bytes that Logs returns. It returns the end of a longer log.
const longestLogAnswer = 1 << 20

// Stop ends tasks, and keeps their work.
func (s *Session) Stop(ctx context.Context, ids []string) (*api.Work, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	tasks, err := runner.Stop(ctx, v.Workspace, ids, s.front.Spell)
	share.Send(ctx, v.Workspace)
	if len(tasks) == 0 {
		return nil, err
	}
	return &api.Work{Tasks: s.describeTasks(v, tasks)}, err
}

// TaskIDs lists the ids of the tasks, or none if they cannot be read.
func (s *Session) TaskIDs(context.Context) []string {
	tasks, _ := task.NewStore(s.repository.State).List()
	return api.Each(tasks, func(t task.Task) string { return t.ID })
}

// currentTasks returns every task, as the repository and the shared claims show it now.
func currentTasks(ctx context.Context, v *view.View) ([]task.Task, error) {
	stored, err := task.NewStore(v.Workspace.State).List()
	if err != nil {
		return nil, err
	}
	current, err := runner.Current(ctx, v, stored)
	if err != nil {
		return nil, err
	}
	shared := api.Each(current, func(t task.Task) task.Task { return runner.AsShared(v, t) })
	return runner.RefreshBlocked(shared), nil
}

// describeTasks describes tasks, with the next step for each task that needs one.
func (s *Session) describeTasks(v *view.View, tasks []task.Task) []api.Task {
	return api.Each(tasks, func(t task.Task) api.Task {
		described := api.NewTask(t)
		described.Next = s.nextStep(v, t)
		return described
	})
}

// nextStep tells the user what to do about a task. It returns "" if there is nothing to do.
func (s *Session) nextStep(v *view.View, t task.Task) string {
	where := result.ShortPath(s.Root(), t.Worktree)
	notes, _ := task.NewStore(v.Workspace.State).Notes(t) // The next run reports the error.
	switch {
	case t.Status == task.NeedsAttention && t.Worktree == "" && share.HasUnpushedResult(v.Workspace, t.ID):
		return "run work --push again"
	case t.Merged:
		return ""
	case t.Lost:
		return s.front.Step(problem.RunOn("bring its branch back with", "restore", t.Branch))
	case len(notes) > 0 && t.Status != task.InProgress:
		return "run work again, to give its agent the note that is waiting"
	case t.Status == task.Pending && len(t.BlockedBy) > 0:
		return "run work again"
	case t.Status == task.Pending && t.Pull != nil:
		return "run work again with --pr and --wait"
	case t.Status == task.NeedsAttention && t.Feedback != nil && (t.Worktree != "" || t.Branch == "" || t.Pull != nil):
		return s.stepForFeedback(v, t)
	case t.Status == task.NeedsAttention && t.Pull != nil && t.Tip != "":
		return "put that right, then run work again"
	case t.Status == task.Failed && t.Worktree != "" && (t.Conversation != nil || t.HasFinishedOnce()):
		return "run work again to go on from its files, or with --fresh to start over"
	case t.Status == task.Failed && t.Worktree != "":
		return "run work again, or " + s.front.Step(problem.RunOn("commit a fix in "+where+", then", "merge", v.NameOfBranch(t.Branch)))
	case t.Status != task.NeedsAttention:
		return ""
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

// stepForFeedback is the next step for a task whose agent has not put some feedback right.
func (s *Session) stepForFeedback(v *view.View, t task.Task) string {
	byHand := "fix it"
	switch {
	case t.Worktree != "":
		byHand += " in " + result.ShortPath(s.Root(), t.Worktree)
	case t.Branch != "":
		byHand += " on " + v.NameOfBranch(t.Branch)
	}
	switch {
	case t.Stage == task.Revising:
		return "run work again with --rounds 1, or with --fresh to start over"
	case t.Feedback.Kind == feedback.Conflict && t.PausedMerge == nil && !t.HasAnswered(t.Feedback):
		return "run work again with --rounds 1, to have its agent resolve that"
	case t.Feedback.Kind == feedback.CommitHook && !t.HasAnswered(t.Feedback): // The fault may be the hook's, or the subject's.
		return byHand + ", then run work again"
	case t.HasAnswered(t.Feedback):
		return byHand + " or send a note, then run work again"
	}
	return "run work again with --rounds 1, or first " + byHand
}
