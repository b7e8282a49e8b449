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
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/hook"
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

// job is a task in this run.
type job struct {
	task.Task
	spec spec.Spec
	// lease is nil if this run may neither run the task nor save its state.
	lease *lease.Lease
	needs []*job
	// outside is set for a task that is only a dependency of this run's tasks.
	outside bool
	// inAnotherRun is set if another run in this clone has the task.
	inAnotherRun bool
	// dropsWork is set if the job starts afresh, and so replaces finished work that never landed.
	dropsWork bool
	// activity is what its attempt is doing, for the progress lines.
	activity atomic.Pointer[flow.Step]
	// attempt, dependencies and started are set when the job starts.
	attempt      *attempt
	dependencies []dependency
	started      time.Time

	// Only the scheduler uses the fields below. The fields above belong to the job's attempt while it runs.

	// waiting is set until the job starts or is found blocked.
	waiting bool
	running bool
	since   time.Time
	// following is set while it waits for its pull request, at the commit awaitedTip. News is what ends that wait.
	following  bool
	awaitedTip string
	pushedAt   time.Time
	news       *flow.Event
	// suspect is set while its failure may be the agent's fault. requeued is set once it has got a second chance for that.
	suspect, requeued bool
	// Under Push, otherClaim is another machine's claim on the task or its files. theirResult is the result that
	// the board has for the task.
	otherClaim  *claimfile.Claim
	theirResult *board.Task
	// awaitedClaim is the id of the claim that the job is waiting for.
	awaitedClaim string
	// failedRun is the run in which the task had failed, as the board said when this run began. The job may
	// retry that failure, but not a later one.
	failedRun string
	// claimDenied is set if the remote did not grant the task to the attempt. claimedAt is when the attempt asked.
	claimDenied bool
	claimedAt   time.Time
	// stop ends its set-up or its agent.
	stop context.CancelCauseFunc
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
	// whyHalted is for the Result.
	whyHalted string
	// hub is the forge, with PR. forgeTurn is held by the task that is changing something there.
	hub       lineage.Hub
	forgeTurn sync.Mutex
}

func newRun(w *workspace.Workspace, opts Options, formatHint FormatHint) *run {
	return &run{Options: opts, w: w, store: task.NewStore(w.State), log: &runLog{screen: w.Log, root: w.Repo.Root, formatHint: formatHint, dryRun: opts.DryRun}}
}

// Run runs the specs' tasks. If ctx ends, it stops the agents, winds their
// tasks up, and returns the cause together with the result.
func Run(ctx context.Context, w *workspace.Workspace, specs []spec.Spec, opts Options, formatHint FormatHint) (Result, error) {
	w, finishUpkeep := withRareUpkeep(w)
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

// prepare checks once for the problems that would fail every task, and opens the log.
func (r *run) prepare(ctx context.Context) error {
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	if r.Parallel == 0 {
		err = r.findCheckout(ctx, v)
	} else {
		err = r.w.CheckPlacement()
	}
	if err != nil {
		return err
	}
	if r.PR {
		if err := r.prepareForPulls(ctx, v); err != nil {
			return err
		}
	}
	if err := r.resolveBase(ctx); err != nil || r.DryRun {
		return err
	}
	if r.hasSetUp, err = create.HasSetUp(ctx, r.w); err != nil {
		return err
	}
	return r.log.open(r.store.Logs, r.w.ID)
}

func (r *run) resolveBase(ctx context.Context) error {
	if r.Base == "" {
		return nil
	}
	branches, err := trunk.List(ctx, r.w)
	if err != nil {
		return err
	}
	if r.base, err = create.FindRevision(ctx, r.w, branches, "--base", r.Base); err != nil {
		return err
	}
	if !r.DryRun {
		if err := create.RecordIfPull(ctx, r.w, r.Base, r.base); err != nil {
			return err
		}
	}
	if err := r.checkBaseMayBePushed(ctx); err != nil || !r.Merge {
		return err
	}
	onTrunk, err := hasLanded(ctx, r.w, r.base)
	if err == nil && !onTrunk {
		r.w.Log.Warn(fmt.Sprintf("%s has work that %s lacks, which lands there with the first task", r.Base, branches.Trunk))
	}
	return err
}

// checkBaseMayBePushed refuses to push unread code. On a branch of the remote it would no longer count as unread.
func (r *run) checkBaseMayBePushed(ctx context.Context) error {
	if !r.Push {
		return nil
	}
	unread, err := lineage.HasUnread(ctx, r.w, r.base)
	if err != nil || !unread {
		return err
	}
	return lineage.RefuseUnread(r.Base, "no task was started for --push", lineage.VouchForCommit(r.base))
}

func (r *run) findCheckout(ctx context.Context, v *view.View) (err error) {
	tree := v.CallersCheckout()
	if tree == nil {
		return problem.New(problem.Usage, problem.BadUsage, "there is no checkout here to run tasks in: use --parallel")
	}
	r.checkout = v.SiteOf(tree)
	if err := v.CheckUsable(tree); err != nil || r.DryRun {
		return err
	}
	r.checkout, err = hook.SiteOf(ctx, v, tree)
	return err
}

func (r *run) releaseTasks() {
	for _, j := range r.jobs {
		j.release()
	}
}

func (j *job) release() {
	j.lease.Release()
	j.lease = nil
}

// save stores a job's state, if the task is ours.
func (r *run) save(j *job) error {
	if j.lease == nil || r.DryRun {
		return nil
	}
	return r.store.Save(j.Task)
}
