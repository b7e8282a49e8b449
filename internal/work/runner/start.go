package runner

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
)

// start takes up the attempt's job, and advances it.
func (a *attempt) start(ctx, stoppable context.Context) (awaitsPull bool) {
	if err := a.checkSpecStillOpen(); err != nil {
		a.end(task.Blocked, err.Error())
		return false
	}
	if a.run.Push {
		reservation, err := a.reserve(ctx, a.job)
		if err != nil && ctx.Err() == nil {
			a.end(task.Failed, problem.Summary(err))
		}
		if reservation == nil {
			return false
		}
		a.endReservation = sync.OnceFunc(reservation.Close)
		defer a.endReservation()
		if need := a.run.unpushedNeed(a.job); need != nil { // Pushing this task's branch would push the dependency's commits too.
			a.end(task.Blocked, "it depends on "+need.ID+", which was not pushed")
			return false
		}
	}
	event, err := a.startEvent(ctx)
	if err == nil {
		err = a.resume(event)
	}
	if err != nil {
		if ctx.Err() == nil {
			a.end(task.Failed, problem.Summary(err))
		}
		return false
	}
	return a.advance(ctx, stoppable, event)
}

// startEvent returns the event with which the task starts.
func (a *attempt) startEvent(ctx context.Context) (flow.Event, error) {
	event := flow.Event{Kind: flow.Started}
	if a.Stage == "" {
		return event, nil
	}
	var err error
	if event.HasNotes, err = a.hasNotes(); err != nil {
		return event, err
	}
	if a.Branch == "" {
		event.HasWork = a.run.Parallel == 0 && a.Checkout == a.run.checkout.Path
		event.HasWorktree = event.HasWork
		return event, nil
	}
	own, err := ownBranch(ctx, a.w, *a.Task)
	if err != nil || own.tip == "" {
		return event, err
	}
	v, err := view.Load(ctx, a.w)
	if err != nil {
		return event, err
	}
	tree := ownTree(v, *a.Task)
	event.HasWork = !a.lostWithWorktree(v, own)
	event.HasWorktree = tree != nil && v.CheckUsable(tree) == nil
	return event, nil
}

// resume records that this run continues the earlier attempt. It does nothing if the task is to start afresh.
func (a *attempt) resume(started flow.Event) error {
	_, move := flow.Next(*a.Task, a.rules(), started)
	if move.Step == flow.Create {
		return nil
	}
	if !a.run.Push { // The board knows a result by the run that made it.
		a.Run = a.run.w.ID
	}
	a.SetBackAt = time.Time{}
	a.markInProgress()
	if move.Step == flow.Commit {
		a.log.Info("its agent has finished before, so it does not run again")
	}
	return a.queueResultForPush()
}

// markInProgress records what this run wants of the task.
func (a *attempt) markInProgress() {
	r := a.run
	a.Status = task.InProgress
	a.Detail = ""
	a.MergeErrorCode = ""
	a.Merge = r.Merge || a.Merge && a.Stage == task.Unchanged // An earlier --merge has already deleted the empty branch.
	a.NeedsCheck = r.Verify != "" || r.PR
	a.Message = a.job.spec.Message(r.w.Config.CommitMessage)
	a.record()
}

// create starts the task afresh, in place of any earlier attempt.
func (a *attempt) create(ctx, stoppable context.Context) (flow.Event, error) {
	err := a.begin(ctx)
	if err != nil {
		return flow.Event{Kind: flow.NotCreated, Detail: problem.Summary(err)}, context.Cause(ctx)
	}
	if a.run.Parallel == 0 {
		a.site = a.run.checkout
		a.digestBefore, err = a.digestOfWork(ctx)
		return flow.Event{Kind: flow.Ready}, err
	}
	a.site, err = a.createWorktree(stoppable)
	a.Worktree = a.site.Path
	switch {
	case err == nil:
		return flow.Event{Kind: flow.Ready}, nil
	case ctx.Err() != nil:
		return flow.Event{}, context.Cause(ctx)
	case a.site.Path == "":
		a.Branch = ""
		a.Stage = ""
		return flow.Event{Kind: flow.NotCreated, Detail: "its worktree could not be created: " + problem.Summary(err)}, nil
	case errors.Is(err, errStopped):
		return flow.Event{}, err
	}
	a.failedWithoutChange = true
	a.untouched = true
	return agentFailureEvent(err), nil
}

// begin removes any earlier attempt, and records that a new one is under way.
func (a *attempt) begin(ctx context.Context) error {
	if a.Branch != "" {
		if err := a.removeEarlierAttempt(ctx); err != nil {
			return err
		}
	}
	*a.Task = task.Task{
		ID:               a.ID,
		Spec:             a.Spec,
		Hash:             a.Hash,
		LandedSpecHashes: a.LandedSpecHashes,
		TargetFiles:      a.TargetFiles,
		Stage:            task.Unfinished,
		Run:              a.run.w.ID,
		Started:          time.Now().UTC(),
	}
	if a.run.Parallel > 0 {
		a.Branch = a.run.branchFor(a.ID)
	} else {
		a.Checkout = a.run.checkout.Path
	}
	a.digestBefore = ""
	a.markInProgress()
	return a.queueResultForPush()
}

// branchFor returns the name of a task's branch: the run's prefix, or else the configured prefix, and the id.
func (r *run) branchFor(id string) string {
	if r.BranchPrefix == "" {
		return r.w.BranchFor(id)
	}
	return r.BranchPrefix + id
}
