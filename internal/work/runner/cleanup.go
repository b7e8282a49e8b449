package runner

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/work/task"
)

// CleanupOptions adjust Cleanup.
type CleanupOptions struct {
	// Purge forgets every task whose spec is gone, however recent the task is.
	Purge  bool
	DryRun bool
}

// WoundUp is what Cleanup did.
type WoundUp struct {
	// Tasks are the ids of the tasks whose run had died.
	Tasks   []string
	Outcome result.Outcome
}

// Cleanup winds up the tasks of dead runs, and forgets old tasks whose spec is gone.
func Cleanup(ctx context.Context, w *workspace.Workspace, opts CleanupOptions, formatHint FormatHint) (WoundUp, error) {
	r := newRun(w, Options{DryRun: opts.DryRun}, formatHint)
	r.log.quiet = true
	if !r.store.Exists() {
		return WoundUp{}, nil
	}
	// Without the claims, not even a dead run can be wound up.
	v, err := view.Load(ctx, w)
	if err != nil {
		return WoundUp{}, err
	}
	turn, err := r.waitForTasksTurn(ctx)
	if err != nil {
		return WoundUp{}, err
	}
	defer turn.End()
	ids, err := r.windUpDeadRuns(ctx)
	if err == nil && !opts.DryRun {
		err = errors.Join(r.recordLanded(ctx, v), r.expire(opts.Purge))
	}
	return WoundUp{Tasks: ids, Outcome: r.log.collected}, err
}

// waitForTasksTurn keeps other commands from taking task leases. Some commands take a lease for only a
// moment, and without the queue such a lease would look like a live run's.
func (r *run) waitForTasksTurn(ctx context.Context) (*state.Turn, error) {
	return r.w.State.WaitTurn(ctx, state.TasksQueue, nil)
}

// forTasksWithoutRun calls do for each task that matches and that no live run has. The calls run in parallel, each with
// its task's lease. It returns the tasks' ids. The caller has its turn in the tasks queue.
func (r *run) forTasksWithoutRun(match func(task.Task) bool, do func(*task.Task) error) ([]string, error) {
	tasks, err := r.store.List()
	if err != nil {
		return nil, err
	}
	return r.forThoseWithoutRun(tasks, match, do)
}

// forThoseWithoutRun is forTasksWithoutRun for some tasks that have been read already.
func (r *run) forThoseWithoutRun(tasks []task.Task, match func(task.Task) bool, do func(*task.Task) error) ([]string, error) {
	var ids []string
	var group errgroup.Group
	for _, listed := range view.Select(tasks, match) {
		taskLease, err := r.store.TryLease(listed.ID)
		if err != nil {
			return ids, errors.Join(err, group.Wait())
		}
		if taskLease == nil {
			continue
		}
		// Its run may have ended in good order since the list was read.
		current, err := r.store.Load(listed.ID)
		if err != nil || !match(current) {
			taskLease.Release()
			continue
		}
		ids = append(ids, current.ID)
		group.Go(func() error {
			defer taskLease.Release()
			return do(&current)
		})
	}
	return ids, group.Wait()
}

func (r *run) windUpDeadRuns(ctx context.Context) (ids []string, err error) {
	inProgress := func(t task.Task) bool { return t.Status == task.InProgress }
	r.woundUp, err = r.forTasksWithoutRun(inProgress, func(t *task.Task) error {
		r.windUpDead(ctx, t)
		return nil
	})
	return r.woundUp, err
}

// windUpDead winds up a task whose run has died. The caller has the task's lease.
func (r *run) windUpDead(ctx context.Context, t *task.Task) {
	a := r.newAttempt(t)
	if r.DryRun {
		a.forecastWindUp(ctx)
		return
	}
	a.log.deadRunsLog = r.store.RunLog(t.Run)
	a.log.Info("its run has died")
	a.windUp(ctx)
}

// expire deletes the old states of tasks whose spec is gone.
func (r *run) expire(purge bool) error {
	due := func(at time.Time) bool { return purge || time.Since(at) > r.w.Retention() }
	forgotten := func(t task.Task) bool { return t.Status != task.InProgress && due(t.Started) && !disk.Exists(t.Spec) }
	_, err := r.forTasksWithoutRun(forgotten, func(t *task.Task) error { return r.store.Delete(t.ID) })
	return err
}

// RunHasDied reports whether a task is in progress, and no run is left to go on with it.
func RunHasDied(w *workspace.Workspace, t task.Task) bool {
	store := task.NewStore(w.State)
	if t.Status != task.InProgress || t.Elsewhere || store.RunLives(t.Run) {
		return false
	}
	// Under Push, a run that goes on with a task leaves the earlier run's id in its record.
	return !w.SharesClaims() || !store.HasLiveRun(t.ID)
}
