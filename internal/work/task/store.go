package task

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

var taskFormat = record.Format[Task]{Version: 1}

// Store keeps a file for each task. Only the process with a task's lease writes that file. So if a task is in
// progress and its lease is free, its run has died.
type Store struct {
	state state.Store
	dir   string
	// Logs is the folder of the runs' logs.
	Logs string
}

// NewStore returns the tasks in a repository's state directory.
func NewStore(store state.Store) Store {
	return Store{state: store, dir: filepath.Join(store.Dir, "tasks"), Logs: filepath.Join(store.Dir, "logs")}
}

func (s Store) recordPath(id string) string { return filepath.Join(s.dir, id+".json") }
func (s Store) leasePath(id string) string  { return filepath.Join(s.dir, id+".lock") }

// Exists reports whether any task has ever been stored.
func (s Store) Exists() bool { return disk.Exists(s.dir) }

// Load returns a task's state. The status is "" if the task has no file, or a damaged file. The task then runs
// again, and that run refuses to replace the task's old branch.
func (s Store) Load(id string) (Task, error) {
	stored, _, err := taskFormat.Load(s.recordPath(id))
	if err != nil && !record.IsDamaged(err) {
		return Task{}, err
	}
	stored.ID = id
	return stored, nil
}

// Find is Load for an id that the user gave. It fails if there is no such task.
func (s Store) Find(id string) (Task, error) {
	ids, err := record.IDs(s.dir)
	if err != nil {
		return Task{}, err
	}
	if !slices.Contains(ids, id) {
		return Task{}, problem.New(problem.Failed, problem.NotFound, "there is no task %q", id).Hint(problem.Run("list them", "status"))
	}
	return s.Load(id)
}

// HasLiveRun reports whether a live run has the task's lease. The caller has its turn in the tasks queue, so no other
// command takes a lease meanwhile.
func (s Store) HasLiveRun(id string) bool { return lease.IsHeld(s.leasePath(id)) }

// RunLog returns the path of a run's own log, whose lease shows that the run lives.
func (s Store) RunLog(run string) string { return filepath.Join(s.Logs, run+".log") }

// RunLives reports whether a run is still at work.
func (s Store) RunLives(run string) bool { return lease.IsHeld(s.RunLog(run)) }

// Runs lists the runs that have a log, oldest first.
func (s Store) Runs() ([]string, error) {
	names, err := disk.List(s.Logs)
	var runs []string
	for _, name := range names {
		if run, isLog := strings.CutSuffix(name, ".log"); isLog {
			runs = append(runs, run)
		}
	}
	return runs, err
}

// Save replaces a task's state. It first sets a damaged file aside. The caller has the task's lease.
func (s Store) Save(task Task) error {
	path := s.recordPath(task.ID)
	if _, _, err := taskFormat.Load(path); record.IsDamaged(err) {
		if _, err := s.state.SetAside(path); err != nil {
			return err
		}
	}
	return taskFormat.Save(path, task)
}

// Delete forgets a task. The caller has the task's lease.
func (s Store) Delete(id string) error {
	return errors.Join(disk.RemoveTree(s.notesDir(id)), disk.Remove(s.recordPath(id)), disk.Remove(s.leasePath(id)))
}

// TryLease takes a task's lease. It returns nil if a live run has the lease.
func (s Store) TryLease(id string) (*lease.Lease, error) {
	if err := state.MakeDir(s.dir, 0o777); err != nil {
		return nil, fmt.Errorf("make the folder for tasks: %w", err)
	}
	return lease.Try(s.leasePath(id))
}

// List returns the state of every task that has been part of a run.
func (s Store) List() ([]Task, error) {
	ids, err := record.IDs(s.dir)
	if err != nil {
		return nil, err
	}
	var tasks []Task
	for _, id := range ids {
		stored, err := s.Load(id)
		if err != nil {
			return nil, err
		}
		if stored.Status != "" {
			tasks = append(tasks, stored)
		}
	}
	return tasks, nil
}

// Unreadable returns an error for each task whose state cannot be read.
func (s Store) Unreadable() []error {
	ids, err := record.IDs(s.dir)
	if err != nil {
		return []error{err}
	}
	var errs []error
	for _, id := range ids {
		if _, _, err := taskFormat.Load(s.recordPath(id)); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// DeleteLogs deletes the logs of each run that has ended, if due says yes to the time of their last change.
func (s Store) DeleteLogs(due func(time.Time) bool) error {
	names, err := disk.List(s.Logs)
	if err != nil {
		return err
	}
	var failed error
	for _, name := range names {
		path := filepath.Join(s.Logs, name)
		folder, isRunLog := strings.CutSuffix(path, ".log")
		if info, err := os.Stat(path); !isRunLog || err != nil || !due(info.ModTime()) {
			continue
		}
		if logLease, _ := lease.Try(path); logLease != nil { // A live run has the lease on its log.
			failed = errors.Join(failed, disk.RemoveTree(folder), disk.Remove(path))
			logLease.Release()
		}
	}
	return failed
}
