package runner

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/handler/merge"
	"github.com/activework/activework/internal/result"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/task"
	"github.com/activework/activework/internal/workspace"
)

// CleanupOptions adjust Cleanup.
type CleanupOptions struct {
	// Purge forgets every task whose spec is gone, not just the old ones.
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
func Cleanup(ctx context.Context, w *workspace.Workspace, opts CleanupOptions, spell Spell) (WoundUp, error) {
	r := newRun(w, Options{DryRun: opts.DryRun}, spell)
	r.log.quiet = true
	if !r.store.Used() {
		return WoundUp{}, nil
	}
	// Without the claims, not even a dead run can be wound up.
	if _, err := snapshot.Load(ctx, w); err != nil {
		return WoundUp{}, err
	}
	queue, err := r.queue(ctx)
	if err != nil {
		return WoundUp{}, err
	}
	defer queue.Unlock()
	ids, err := r.windUpDeadRuns(ctx)
	if err == nil && !opts.DryRun {
		err = r.expire(opts.Purge)
	}
	return WoundUp{Tasks: ids, Outcome: r.log.collected}, err
}

// queue keeps other commands from taking task locks, so that one held for a
// moment is not mistaken for a live run's.
func (r *run) queue(ctx context.Context) (*disk.Lock, error) {
	return r.w.State.Queue(ctx, "tasks", nil)
}

// forUnowned calls do for the tasks that match and that no live run has, all at
// once and holding their locks. It returns their ids. The caller holds the queue.
func (r *run) forUnowned(match func(task.Task) bool, do func(*task.Task) error) ([]string, error) {
	tasks, err := r.store.List()
	if err != nil {
		return nil, err
	}
	var ids []string
	var group errgroup.Group
	for _, listed := range snapshot.Select(tasks, match) {
		lock, err := r.store.TryLock(listed.ID)
		if err != nil {
			return ids, errors.Join(err, group.Wait())
		}
		if lock == nil {
			continue
		}
		// Its run may have ended in good order since the list was read.
		current, err := r.store.Load(listed.ID)
		if err != nil || !match(current) {
			lock.Unlock()
			continue
		}
		ids = append(ids, current.ID)
		group.Go(func() error {
			defer lock.Unlock()
			return do(&current)
		})
	}
	return ids, group.Wait()
}

func (r *run) windUpDeadRuns(ctx context.Context) ([]string, error) {
	inProgress := func(t task.Task) bool { return t.Status == task.InProgress }
	return r.forUnowned(inProgress, func(t *task.Task) error {
		if r.DryRun {
			return nil
		}
		a := r.newAttempt(t)
		a.log.deadRunsLog = filepath.Join(r.store.Logs, t.Run+".log")
		a.log.Info("its run has died")
		a.windUp(ctx)
		return nil
	})
}

// expire deletes the old states of tasks whose spec is gone.
func (r *run) expire(purge bool) error {
	due := func(at time.Time) bool { return purge || time.Since(at) > r.w.Retention() }
	forgotten := func(t task.Task) bool { return t.Status != task.InProgress && due(t.Started) && !disk.Exists(t.Spec) }
	_, err := r.forUnowned(forgotten, func(t *task.Task) error { return r.store.Delete(t.ID) })
	return err
}

// NoteMerged completes the task, if any, whose branch was merged by hand. That
// needs all of its work to have been committed, or its worktree to be gone.
func NoteMerged(ctx context.Context, w *workspace.Workspace, merged merge.Merged, worktreeGone bool) error {
	r := newRun(w, Options{}, nil)
	if !r.store.Used() {
		return nil
	}
	queue, err := r.queue(ctx)
	if err != nil {
		return err
	}
	defer queue.Unlock()
	isIts := func(t task.Task) bool {
		return t.Branch == merged.Branch && t.Status != task.InProgress && (worktreeGone || t.Tip != "")
	}
	_, err = r.forUnowned(isIts, func(t *task.Task) error {
		t.Status = task.Completed
		t.Detail = merged.How
		t.Merged = true
		if worktreeGone {
			t.Worktree = ""
		}
		return r.store.Save(*t)
	})
	return err
}
