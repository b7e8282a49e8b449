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
	// w acts as the task's own owner. log puts the task's id before each message.
	w   *workspace.Workspace
	log *taskLog
	// endReservation ends the task's reservation on the board. It is nil without Push.
	endReservation func()
	// windingUp is set if the task was interrupted. Its merge is then left to the next run.
	windingUp bool
	// skippedFolders lists the disposable folders that were kept out of its commit.
	skippedFolders []string
	// activity, if set, receives what the attempt is doing, for the progress lines.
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

// setActivity says what the attempt is doing.
func (a *attempt) setActivity(activity string) {
	if a.activity != nil {
		a.activity.Store(&activity)
	}
}

// record saves the task's state. Save a new state before acting on it, so that a later run can go on after a crash.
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

// work takes the task as far as it can go. If ctx ends, the task stays in progress, and the caller calls windUp.
// Stoppable ends with ctx, and also when the user stops this one task.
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
		a.endReservation = sync.OnceFunc(reservation.Close)
		defer a.endReservation()
		if need := a.run.unpushedNeed(j); need != nil { // Pushing this task's branch would push the dependency's commits too.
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
		a.finishAndRecord(ctx)
	}
}

// resume picks up the work of an agent that finished in an earlier run. That agent never runs again.
func (a *attempt) resume(ctx context.Context) (resumed bool, err error) {
	if a.Stage != task.Finished || a.Branch == "" {
		return false, nil
	}
	own, err := ownBranch(ctx, a.w, *a.Task)
	if err != nil || own.tip == "" {
		return false, err
	}
	v, err := view.Load(ctx, a.w)
	if err != nil || a.lostWithWorktree(v, own) {
		return false, err
	}
	a.Status = task.InProgress
	a.Merge = a.run.Merge
	a.record()
	if err := a.queueResultForPush(); err != nil {
		return false, err
	}
	a.log.Info("its agent has finished before, so it does not run again")
	return true, nil
}

// startAfresh creates the worktree and runs the agent. It sets Stage to what must be done next. An error means
// that nothing was created, unless ctx has ended.
func (a *attempt) startAfresh(ctx, stoppable context.Context, j *job) error {
	r := a.run
	if a.Branch != "" {
		if err := a.removeEarlierAttempt(ctx); err != nil {
			return err
		}
	}
	a.begin(j)
	if err := a.queueResultForPush(); err != nil {
		return err
	}
	site := r.checkout
	var err error
	if r.Parallel > 0 {
		a.setActivity("setting up")
		site, err = a.createWorktree(stoppable, j)
		a.Worktree = site.Path
	}
	if site.Path == "" && ctx.Err() == nil {
		a.Branch = ""
		a.Stage = ""
		return fmt.Errorf("its worktree could not be created: %w", err)
	}
	if err == nil {
		a.setActivity("running")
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

// branchFor returns the name of a task's branch: the run's prefix, or else the configured prefix, and the id.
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
