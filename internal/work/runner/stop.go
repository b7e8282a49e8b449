package runner

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
)

// errStopped ends a task that was asked to stop.
var errStopped = errors.New("it was stopped")

// stopPatience is how long a run has to answer a request.
const stopPatience = 30 * time.Second

// Stop ends the tasks with these ids, and keeps their work in their worktrees.
// The rest of their runs go on. It returns their states afterwards.
func Stop(ctx context.Context, w *workspace.Workspace, ids []string, formatHint FormatHint) ([]task.Task, error) {
	r := newRun(w, Options{}, formatHint)
	for _, id := range ids {
		if _, err := r.store.Find(id); err != nil {
			return nil, err
		}
	}
	if err := r.requestStop(ctx, ids); err != nil {
		return nil, err
	}
	var tasks []task.Task
	var failed error
	for _, id := range ids {
		failed = errors.Join(failed, r.awaitStop(ctx, id))
		stopped, err := r.store.Load(id)
		if err != nil {
			return tasks, err
		}
		tasks = append(tasks, stopped)
	}
	return tasks, failed
}

// requestStop asks live runs to stop their tasks. If a task's run has died, it stops the task itself.
func (r *run) requestStop(ctx context.Context, ids []string) error {
	turn, err := r.waitForTasksTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	named := func(t task.Task) bool { return slices.Contains(ids, t.ID) }
	unowned, err := r.forTasksWithoutRun(named, func(t *task.Task) error {
		if t.Status != task.InProgress {
			r.w.Log.Info(t.ID + " is not running")
			return nil
		}
		if t.Stage == task.Unfinished {
			t.Stage = task.FailedKeep
			t.Detail = errStopped.Error()
		}
		r.windUpDead(ctx, t)
		return nil
	})
	for _, id := range ids {
		if !slices.Contains(unowned, id) {
			err = errors.Join(err, r.store.RequestStop(id))
		}
	}
	return err
}

func (r *run) awaitStop(ctx context.Context, id string) error {
	for deadline := time.Now().Add(stopPatience); r.store.StopRequested(id); time.Sleep(20 * time.Millisecond) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if time.Now().After(deadline) {
			return problem.New(problem.Failed, problem.InProgress, "the run that has %s has not stopped it within %s", id, stopPatience).
				Hint(problem.Run("check on it", "status"))
		}
	}
	return nil
}

// answerStops handles the requests to stop this run's tasks. A request for a running task is
// answered once the task has ended.
func (s *scheduler) answerStops() {
	for _, id := range s.store.StopRequests() {
		i := slices.IndexFunc(s.jobs, func(j *job) bool { return j.spec.ID == id && j.lease != nil })
		if i < 0 {
			continue
		}
		switch j := s.jobs[i]; {
		case j.running:
			j.stop(errStopped)
			continue
		case j.following:
			j.wakeEvent = &flow.Event{Kind: flow.Stopped, Detail: errStopped.Error()}
			continue
		case j.queued:
			j.queued = false
			j.Detail = "it was stopped before it started"
			if err := s.save(j); err != nil {
				s.w.Log.Warn(err.Error())
			}
			s.blockDependents()
		}
		_ = s.store.ClearStop(id) // Otherwise the request times out.
	}
}
