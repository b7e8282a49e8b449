// Package runner schedules tasks and supervises their agents.
package runner

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/hook"
)

// Options describe a run.
type Options struct {
	// Agent is the command that does a task.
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
	// Base is the revision that tasks start from. The default is trunk.
	Base   string
	DryRun bool
	// Push splits the tasks with other machines, and pushes their branches. Offline keeps their claims here for now.
	Push, Offline bool
	// CheckpointEvery is the time between the checkpoints of a running task. The default is a minute.
	CheckpointEvery time.Duration
}

// Spell turns a hint into a line to paste.
type Spell func(problem.Hint) string

// Result is the state of each task after a run, in the order of their dependencies.
type Result struct {
	Tasks []task.Task
	// Log is the run's own log.
	Log string
}

// job is a task in this run.
type job struct {
	task.Task
	spec spec.Spec
	// lease is nil if the task is not ours to run or record.
	lease *lease.Lease
	needs []*job
	// outside is set for a task that is only depended on, and elsewhere for one that another run has.
	outside, elsewhere bool
	// dropsWork is set if it starts afresh in place of finished work that never landed.
	dropsWork bool
	// activity is what its attempt is doing, for the progress lines.
	activity atomic.Pointer[string]

	// The fields below belong to the scheduler. The rest is the job's own while it runs.

	// waiting is set until the job starts or is found blocked.
	waiting bool
	running bool
	since   time.Time
	// Under Push, holder is another machine's claim on the task or its files, and theirs the result that the board has.
	holder *claimfile.Claim
	theirs *board.Task
	// awaiting is the claim that it has been waiting for, and retries a failed run that it may follow.
	awaiting, retries string
	// turnedAway is set by an attempt that the remote did not grant the task, and claimedAt by one that asked.
	turnedAway bool
	claimedAt  time.Time
	// stop ends its set-up or its agent.
	stop context.CancelCauseFunc
}

// run is one work command, or the winding up of dead ones.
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
	// hasSetUp is set if anything but the checkout may write to a new worktree.
	hasSetUp bool
	// deliveryErr is why the last results could not be pushed.
	deliveryErr error
	// woundUp lists the tasks of dead runs that it has dealt with.
	woundUp []string
}

func newRun(w *workspace.Workspace, opts Options, spell Spell) *run {
	return &run{Options: opts, w: w, store: task.NewStore(w.State), log: &runLog{screen: w.Log, root: w.Repo.Root, spell: spell, dryRun: opts.DryRun}}
}

// Run runs the specs' tasks. If ctx ends, it stops the agents, winds their
// tasks up, and returns the cause together with the result.
func Run(ctx context.Context, w *workspace.Workspace, specs []spec.Spec, opts Options, spell Spell) (Result, error) {
	w, finishUpkeep := withRareUpkeep(w)
	defer finishUpkeep(ctx)
	r := newRun(w, opts, spell)
	if err := r.prepare(ctx); err != nil {
		return Result{}, err
	}
	defer r.log.close()
	defer r.releaseTasks()
	if err := r.enlist(ctx, specs); err != nil {
		return Result{}, err
	}
	var err error
	if opts.Push {
		err = r.joinOthers(ctx)
	} else if w.SharesClaims() {
		err = r.heedOthers(ctx)
	}
	if err != nil {
		return Result{}, err
	}
	if err := r.blockWithoutWork(ctx); err != nil {
		return Result{}, err
	}
	r.blockDependents()
	if opts.DryRun {
		err = r.forecast(ctx)
	} else {
		err = r.schedule(ctx)
	}
	r.reportOthers()
	res := Result{Log: r.log.path}
	for _, j := range r.jobs {
		res.Tasks = append(res.Tasks, j.Task)
	}
	return res, err
}

// prepare finds what would fail every task in turn, and opens the log.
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
	if r.base, err = create.ResolveBase(ctx, r.w, branches, r.Base); err != nil {
		return err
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

// checkBaseMayBePushed refuses to push unread code, which would count as read on the remote's own branch.
func (r *run) checkBaseMayBePushed(ctx context.Context) error {
	if !r.Push {
		return nil
	}
	unread, err := lineage.HoldsUnread(ctx, r.w, r.base)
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

// upkeepInterval is the least time between two background deletions during a run.
const upkeepInterval = time.Minute

// withRareUpkeep returns the workspace with one background process for many
// removals, and the function that starts the last one.
func withRareUpkeep(w *workspace.Workspace) (*workspace.Workspace, func(context.Context)) {
	rare := *w
	var last atomic.Int64
	var skipped atomic.Bool
	last.Store(time.Now().UnixNano())
	rare.StartReaper = func(ctx context.Context, root string) error {
		if time.Since(time.Unix(0, last.Load())) < upkeepInterval || w.StartReaper == nil {
			skipped.Store(true)
			return nil
		}
		last.Store(time.Now().UnixNano())
		return w.StartReaper(ctx, root)
	}
	return &rare, func(ctx context.Context) {
		if skipped.Load() {
			txn.ReapLater(ctx, w)
		}
	}
}
