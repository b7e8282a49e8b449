package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/work/task"
)

// attempt is one task being worked on, or wound up.
type attempt struct {
	*task.Task
	run *run
	// w is an operation of the task's own owner, and log speaks behind the task's id.
	w   *workspace.Workspace
	log *taskLog
	// reserved, if set, ends the reservation of a task whose end is to be published.
	reserved func()
	// windingUp leaves a pending merge to the next run.
	windingUp bool
	// leftOut lists the disposable folders that were kept out of its commit.
	leftOut []string
	// activity, if set, is where it says what it is doing.
	activity *atomic.Pointer[string]
}

func (r *run) newAttempt(t *task.Task) *attempt {
	owner := r.w.ExplicitOwner
	if owner == "" { // Each agent is an owner of its own.
		owner = r.w.Owner + "/" + t.ID
	}
	log := &taskLog{run: r.log, id: t.ID}
	return &attempt{Task: t, run: r, w: r.w.BeginAs(owner, log), log: log}
}

// show says what the attempt is doing.
func (a *attempt) show(activity string) {
	if a.activity != nil {
		a.activity.Store(&activity)
	}
}

// record stores the task's state, before what that announces is done.
func (a *attempt) record() {
	if err := a.run.store.Save(*a.Task); err != nil {
		a.log.Warn(err.Error())
	}
	a.w.Step("task " + string(a.Status) + " " + string(a.Stage))
}

// end gives the task its final state for this run.
func (a *attempt) end(status task.Status, detail string) {
	a.Status = status
	a.Detail = detail
	a.Agent = occupancy.Identity{}
	a.record()
	if detail == "" {
		a.log.Info(string(status))
	} else {
		a.log.Info(string(status) + ": " + detail)
	}
}

// work takes the task as far as it goes. If ctx ends, it returns with the task
// still in progress, for windUp. Stoppable also ends when this task alone is stopped.
func (a *attempt) work(ctx, stoppable context.Context, j *job) {
	started := time.Now()
	defer func() { a.Took = cmp.Or(a.Took, time.Since(started)) }()
	if a.run.Push {
		reservation, err := a.reserve(ctx, j)
		if err != nil && ctx.Err() == nil {
			a.end(task.Failed, problem.Summary(err))
		}
		if reservation == nil {
			return
		}
		a.reserved = sync.OnceFunc(reservation.Close)
		defer a.reserved()
		if need := a.run.unpushedNeed(j); need != nil { // Its branch would carry that work past the refusal.
			a.end(task.Blocked, "it depends on "+need.ID+", which was not pushed")
			return
		}
	}
	resumed, err := a.resume(ctx)
	if err == nil && !resumed {
		err = a.startAfresh(ctx, stoppable, j)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		a.end(task.Failed, problem.Summary(err))
	case a.Status == task.InProgress:
		a.settle(ctx)
	}
}

// resume picks up work whose agent had finished, which is never run again.
func (a *attempt) resume(ctx context.Context) (resumed bool, err error) {
	if a.Stage != task.Finished || a.Branch == "" {
		return false, nil
	}
	tip, err := ownTip(ctx, a.w, *a.Task)
	if err != nil || tip == "" {
		return false, err
	}
	v, err := view.Load(ctx, a.w)
	if err != nil || a.lostWithWorktree(v, tip) {
		return false, err
	}
	a.Status = task.InProgress
	a.Merge = a.run.Merge
	a.record()
	if err := a.undertake(); err != nil {
		return false, err
	}
	a.log.Info("its agent has finished before, so it does not run again")
	return true, nil
}

// startAfresh makes a new attempt, and leaves in Stage what is to be done with
// it. Unless ctx has ended, an error means that nothing of it exists.
func (a *attempt) startAfresh(ctx, stoppable context.Context, j *job) error {
	r := a.run
	if a.Branch != "" {
		if err := a.removeOwn(ctx, discardWork, "work: replaced by a retry"); err != nil {
			return fmt.Errorf("its earlier attempt is in the way: %w", err)
		}
	}
	a.begin(j)
	if err := a.undertake(); err != nil {
		return err
	}
	site := r.checkout
	var err error
	if r.Parallel > 0 {
		a.show("setting up")
		site, err = a.createWorktree(stoppable, j)
		a.Worktree = site.Path
	}
	if site.Path == "" && ctx.Err() == nil {
		a.Branch = ""
		a.Stage = ""
		return fmt.Errorf("its worktree could not be created: %w", err)
	}
	if err == nil {
		a.show("running")
		err = a.runWatched(stoppable, j, site)
	}
	a.Took = time.Since(a.Started)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	a.noteResult(err)
	return nil
}

// begin records that a new attempt is under way.
func (a *attempt) begin(j *job) {
	message := a.ID
	if j.spec.Title != "" {
		message += ": " + j.spec.Title
	}
	*a.Task = task.Task{
		ID: a.ID, Spec: a.Spec, Hash: a.Hash, TargetFiles: a.TargetFiles, Status: task.InProgress, Stage: task.Unfinished,
		Run: a.run.w.ID, Merge: a.run.Merge, Message: message + "\n", Started: time.Now().UTC(),
	}
	if a.run.Parallel > 0 {
		a.Branch = a.run.branchFor(a.ID)
	}
	a.record()
}

// branchFor returns the branch that a task gets: its id, after the run's prefix or else the configured one.
func (r *run) branchFor(id string) string {
	if r.BranchPrefix == "" {
		return r.w.BranchFor(id)
	}
	return r.BranchPrefix + id
}

// noteResult records the stage that follows from how the set-up and the agent ended.
func (a *attempt) noteResult(failure error) {
	exit, exited := errors.AsType[*shell.Exit](failure)
	switch {
	case failure == nil:
		a.Stage = task.Finished
	case errors.Is(failure, errStopped):
		a.Stage = task.FailedKeep
	case a.run.RemoveFailed || exited && exit.Crashed():
		a.Stage = task.FailedRemove
	default:
		a.Stage = task.FailedKeep
	}
	if failure != nil {
		a.Detail = problem.Summary(failure)
	}
	a.record()
}
