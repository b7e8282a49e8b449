// Package runner schedules tasks and supervises their agents.
package runner

import (
	"context"
	"time"

	"github.com/activework/activework/internal/disk"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/spec"
	"github.com/activework/activework/internal/state"
)

// Reporter is told what a run does.
type Reporter interface {
	workspace.Log
	// Lines describes a clean-up, a line for each action.
	Lines(outcome workspace.Outcome) []string
}

// Options describe a run.
type Options struct {
	Agent string
	// Parallel is the number of worktrees at a time, or 0 to run in the caller's checkout.
	Parallel int
	// Merge lands each finished task on trunk, if Verify (when not "") succeeds.
	Merge  bool
	Verify string
	// RemoveFailed rescues and removes the worktree of a task that failed.
	RemoveFailed bool
	Timeout      time.Duration
	BranchPrefix string
	DryRun       bool
	// Step, if set, is called between the steps that a crash can separate.
	Step func(name string)
}

// Result is the state of each task after a run, in the order of their dependencies.
type Result struct {
	Tasks []Task
	// Log is the run's own log.
	Log string
}

// job is a task in this run.
type job struct {
	spec spec.Spec
	Task
	// lock is nil if the task is not ours to run or record.
	lock  *disk.Lock
	needs []*job
	// waiting is set until the job starts or is found blocked. It, running and
	// since belong to the scheduler; the rest is the job's own while it runs.
	waiting, running bool
	since            time.Time
}

type run struct {
	Options
	w       *workspace.Workspace
	store   store
	id      string
	journal *journal
	jobs    []*job
	// checkout is where tasks run without worktrees.
	checkout workspace.Site
}

// Run runs the specs' tasks. If ctx ends, it stops the agents, winds their
// tasks up, and returns the cause together with the result.
func Run(ctx context.Context, w *workspace.Workspace, specs []spec.Spec, opts Options, report Reporter) (Result, error) {
	r := &run{Options: opts, w: w, store: storeOf(w), id: state.NewID(), journal: &journal{Reporter: report}}
	if err := r.prepare(ctx); err != nil {
		return Result{}, err
	}
	defer r.journal.close()
	err := r.enlist(ctx, specs)
	for _, j := range r.jobs {
		if j.lock != nil {
			defer j.lock.Unlock()
		}
	}
	if err != nil {
		return Result{}, err
	}
	if r.blockDependents(); !opts.DryRun {
		err = r.schedule(ctx)
	}
	result := Result{Log: r.journal.path}
	for _, j := range r.jobs {
		result.Tasks = append(result.Tasks, j.Task)
	}
	return result, err
}

func (r *run) prepare(ctx context.Context) (err error) {
	if r.Parallel == 0 {
		r.checkout, err = r.w.Locate(ctx, "", workspace.LocateOptions{Here: true, Port: !r.DryRun})
		if problem.Is(err, problem.NotFound) {
			err = problem.New(problem.Usage, problem.BadUsage, "there is no checkout here to run tasks in: use --parallel")
		}
	} else {
		_, err = r.w.Claims(ctx) // A damaged claims file would fail every task in turn.
	}
	if err != nil || r.DryRun {
		return err
	}
	return r.journal.open(r.store.logs, r.id)
}

func (r *run) save(j *job) error {
	if j.lock == nil {
		return nil
	}
	return r.store.save(j.Task)
}

func (r *run) step(name string) {
	if r.Step != nil {
		r.Step(name)
	}
}
