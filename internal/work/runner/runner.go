// Package runner schedules tasks and supervises their agents. Start reading at Run.
//
// A run is one work command. It makes a job of each spec and decides which jobs to run (plan.go), and starts each
// job when it is ready (schedule.go). An attempt takes one job through the steps that package flow chooses
// (attempt.go). Each step does one thing, and returns an event. To wind a task up is to end an attempt that was
// interrupted, or whose run has died (end.go).
//
// With --push, runs on several machines share the tasks (join.go, shared.go). They do so through the board: the
// list of claims and finished tasks on the remote. "Under Push" means that Options.Push is set.
package runner

import (
	"context"
	"sync"
	"time"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

// Options describe a run.
type Options struct {
	// Agent is the named client or the command that does a task. AgentArgs are for a named client.
	Agent     string
	AgentArgs []string
	// Rounds is how many more runs of its agent a task may get, to answer feedback.
	Rounds int
	// Fresh starts each task that has not completed afresh.
	Fresh bool
	// RetryAfter is how long to wait for an agent that fails every task, or 0 to give up at once.
	RetryAfter time.Duration
	// PR opens a pull request for each finished task. Wait is how long each push may wait for its checks and reviews.
	PR   bool
	Wait time.Duration
	// Parallel is the number of worktrees at a time, or 0 to run in the caller's checkout.
	Parallel int
	// Merge lands each finished task on trunk. Verify, if it is not "", must succeed for a task to complete.
	Merge  bool
	Verify string
	// RemoveFailed rescues and removes the worktree of a task that failed.
	RemoveFailed bool
	Timeout      time.Duration
	BranchPrefix string
	// Base is the revision that tasks start from. The default is trunk.
	Base   string
	DryRun bool
	// Push splits the tasks with other machines, and pushes their branches. Offline keeps their claims here for now.
	Push, Offline bool
	// CheckpointEvery is the time between the checkpoints of a running task. The default is a minute.
	CheckpointEvery time.Duration
}

// FormatHint turns a hint into a command line that the user can paste.
type FormatHint func(problem.Hint) string

// Result is the state of each task after a run, in the order of their dependencies.
type Result struct {
	Tasks []task.Task
	// Log is the run's own log.
	Log string
	// WhyHalted says why the run left tasks pending that could have started, or is "".
	WhyHalted string
}

// run is one work command. Other commands make one too, to wind up or look at the tasks of earlier runs.
type run struct {
	Options
	w     *workspace.Workspace
	store task.Store
	log   *runLog
	jobs  []*job
	// checkout is where tasks run without worktrees.
	checkout view.Site
	// base is the commit that Base names, or "".
	base string
	// hasSetUp is set if a new worktree gets more than git's checkout, such as included files or a hook's output.
	hasSetUp bool
	// deliveryErr is why the last results could not be pushed.
	deliveryErr error
	// woundUp lists the tasks of dead runs that this run has wound up.
	woundUp []string
	// stepped wakes the scheduler when a job may have left its slot. It is nil if jobs keep their slots to their end.
	stepped chan struct{}
	// whyHalted becomes Result.WhyHalted.
	whyHalted string
	// hub is the forge. It is set only if Options.PR is.
	hub lineage.Hub
	// forgeTurn is held by the task that is changing something on the forge.
	forgeTurn sync.Mutex
}

func newRun(w *workspace.Workspace, opts Options, formatHint FormatHint) *run {
	log := &runLog{screen: w.Log, root: w.Repo.Root, formatHint: formatHint, dryRun: opts.DryRun}
	return &run{Options: opts, w: w, store: task.NewStore(w.State), log: log}
}

// Run runs the specs' tasks. If ctx ends, it stops the agents, winds their
// tasks up, and returns the cause together with the result.
func Run(ctx context.Context, w *workspace.Workspace, specs []spec.Spec, opts Options, formatHint FormatHint) (Result, error) {
	w, finishUpkeep := txn.WithRareUpkeep(w)
	defer finishUpkeep(ctx)
	r := newRun(w, opts, formatHint)
	if err := r.prepare(ctx); err != nil {
		return Result{}, err
	}
	defer r.log.close()
	defer r.releaseTasks()
	if err := r.planJobs(ctx, specs); err != nil {
		return Result{}, err
	}
	var err error
	if opts.Push {
		err = r.syncWithBoard(ctx)
	} else if w.SharesClaims() {
		err = r.skipDoneElsewhere(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	if err := r.blockIfDependencyMissing(ctx); err != nil {
		return Result{}, err
	}
	r.blockDependents()
	if opts.DryRun {
		err = r.forecast(ctx)
	} else {
		err = r.schedule(ctx)
	}
	r.reportOthers()
	res := Result{Log: r.log.path, WhyHalted: r.whyHalted}
	for _, j := range r.jobs {
		res.Tasks = append(res.Tasks, j.Task)
	}
	return res, err
}
