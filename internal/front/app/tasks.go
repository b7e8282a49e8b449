package app

import (
	"cmp"
	"context"
	"io"

	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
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
	return &api.Work{Tasks: s.describeTasks(ctx, v, tasks)}, err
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
	shared := api.Each(current, func(t task.Task) task.Task { return runner.WithSpecStatus(runner.AsShared(v, t)) })
	return runner.RefreshBlocked(shared), nil
}
