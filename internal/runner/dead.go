package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/activework/activework/internal/disk"
	workspace "github.com/activework/activework/internal/operations"
)

// CleanupOptions adjust Cleanup.
type CleanupOptions struct {
	// Purge deletes the logs of all ended runs, not just the expired ones.
	Purge, DryRun bool
}

// Cleanup winds up the tasks of dead runs, and deletes expired logs. It
// returns what it removed, and the ids of those tasks.
func Cleanup(ctx context.Context, w *workspace.Workspace, opts CleanupOptions, report Reporter) (workspace.Outcome, []string, error) {
	r := &run{Options: Options{DryRun: opts.DryRun}, w: w, store: storeOf(w), journal: &journal{Reporter: report, collect: true}}
	if !disk.Exists(r.store.dir) {
		return workspace.Outcome{}, nil, nil
	}
	queue, err := r.queue(ctx)
	if err != nil {
		return workspace.Outcome{}, nil, err
	}
	defer queue.Unlock()
	ids, err := r.windUpDeadRuns(ctx)
	if err == nil && !opts.DryRun {
		err = r.expire(opts.Purge)
	}
	return r.journal.outcome, ids, err
}

// queue keeps other commands from taking task locks, so that one held for a
// moment is not mistaken for a live run's.
func (r *run) queue(ctx context.Context) (*disk.Lock, error) {
	return r.w.State().Queue(ctx, "tasks", nil)
}

// unowned calls do for the tasks that match and that no live run has, all at
// once and holding their locks. The caller holds the queue.
func (r *run) unowned(match func(Task) bool, do func(*Task)) (ids []string, err error) {
	tasks, err := Tasks(r.w)
	var group sync.WaitGroup
	for _, task := range slices.DeleteFunc(tasks, func(t Task) bool { return !match(t) }) {
		lock, lockErr := r.store.lock(task.ID)
		if err = errors.Join(err, lockErr); lock == nil {
			continue
		}
		// Its run may have ended in good order since the list was read.
		if task, _ = r.store.load(task.ID); !match(task) {
			lock.Unlock()
			continue
		}
		ids = append(ids, task.ID)
		group.Go(func() {
			defer lock.Unlock()
			do(&task)
		})
	}
	group.Wait()
	return ids, err
}

func (r *run) windUpDeadRuns(ctx context.Context) ([]string, error) {
	return r.unowned(func(t Task) bool { return t.Status == InProgress }, func(task *Task) {
		if r.DryRun {
			return
		}
		a := r.newAttempt(task)
		a.log.also = filepath.Join(r.store.logs, task.Run+".log")
		a.log.Info("its run has died")
		a.windUp(ctx)
	})
}

// expire deletes old logs, and the old states of tasks whose spec is gone.
func (r *run) expire(purge bool) error {
	due := func(t time.Time) bool { return purge || time.Since(t) > r.w.Retention() }
	_, err := r.unowned(func(t Task) bool { return t.Status != InProgress && due(t.Started) && !disk.Exists(t.Spec) }, func(t *Task) {
		_, _ = os.Remove(r.store.path(t.ID, ".json")), os.Remove(r.store.path(t.ID, ".lock"))
	})
	names, _ := disk.List(r.store.logs)
	for _, name := range names {
		path := filepath.Join(r.store.logs, name)
		info, statErr := os.Stat(path)
		if !strings.HasSuffix(name, ".log") || statErr != nil || !due(info.ModTime()) {
			continue
		}
		if lock, _ := disk.TryLock(path); lock != nil { // A live run holds its log.
			err = errors.Join(err, disk.RemoveTree(strings.TrimSuffix(path, ".log")), disk.Remove(path))
			lock.Unlock()
		}
	}
	return err
}

// NoteMerged completes the task, if any, whose branch was merged by hand. That
// needs all of its work to have been committed, or its worktree to be gone.
func NoteMerged(ctx context.Context, w *workspace.Workspace, branch, how string, worktreeGone bool) error {
	r := &run{w: w, store: storeOf(w)}
	if !disk.Exists(r.store.dir) {
		return nil
	}
	queue, err := r.queue(ctx)
	if err != nil {
		return err
	}
	defer queue.Unlock()
	_, err = r.unowned(func(t Task) bool {
		return t.Branch == branch && t.Status != InProgress && (worktreeGone || t.Tip != "")
	}, func(t *Task) {
		if t.Status, t.Detail, t.Merged = Completed, how, true; worktreeGone {
			t.Worktree = ""
		}
		_ = r.store.save(*t) // The next run would find it landed anyway.
	})
	return err
}
