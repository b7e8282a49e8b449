package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/activework/activework/internal/occupancy"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
)

// attempt is one task being worked on, or wound up.
type attempt struct {
	*Task
	run *run
	// w acts as the task's owner, and log speaks behind its id.
	w   *workspace.Workspace
	log *taskLog
	// windingUp leaves a pending merge to the next run.
	windingUp bool
}

func (r *run) newAttempt(task *Task) *attempt {
	owner := r.w.Owner()
	if !r.w.ExplicitOwner() { // Each agent is an owner of its own.
		owner += "/" + task.ID
	}
	log := &taskLog{journal: r.journal, id: task.ID}
	return &attempt{Task: task, run: r, w: r.w.As(owner, log), log: log}
}

// record stores the task's state before what it announces is done.
func (a *attempt) record() {
	if err := a.run.store.save(*a.Task); err != nil {
		a.log.Warn(err.Error())
	}
	a.run.step("task " + string(a.Status) + " " + string(a.Stage))
}

// end gives the task its final state for this run.
func (a *attempt) end(status Status, detail string) {
	a.Status, a.Detail, a.Agent = status, detail, occupancy.Identity{}
	a.record()
	a.log.Info(strings.TrimSuffix(string(status)+": "+detail, ": "))
}

// work takes the task as far as it goes. If ctx ends, it returns with the task
// still in progress, for windUp.
func (a *attempt) work(ctx context.Context, j *job) {
	started := time.Now()
	defer func() { a.Took = cmp.Or(a.Took, time.Since(started)) }()
	resumed, err := a.resume(ctx)
	if err == nil && !resumed {
		err = a.execute(ctx, j)
	}
	switch {
	case ctx.Err() != nil:
	case err != nil:
		a.end(Failed, summary(err))
	case a.Status == InProgress:
		a.settle(ctx)
	}
}

// resume picks up work whose agent had finished, which is never run again.
func (a *attempt) resume(ctx context.Context) (bool, error) {
	if a.Stage != finished || a.Branch == "" {
		return false, nil
	}
	tip, err := a.w.Tip(ctx, a.attempt())
	if tip == "" && err == nil && a.Tip != "" { // It may have been merged by hand.
		if landed, _ := a.w.Landed(ctx, a.Tip); landed || a.Merged {
			a.Merged, a.Worktree = true, ""
			a.end(Completed, "it has landed")
			return true, nil
		}
	}
	if tip == "" {
		return false, err
	}
	a.Status, a.Merge = InProgress, a.run.Merge
	a.record()
	a.log.Info("its agent has finished before, so it does not run again")
	return true, nil
}

// execute makes a fresh attempt, and leaves in Stage what is to be done with
// it. Unless ctx has ended, an error means that nothing of it exists.
func (a *attempt) execute(ctx context.Context, j *job) error {
	r := a.run
	if a.Branch != "" {
		outcome, err := a.w.EndAttempt(ctx, a.attempt(), workspace.EndOptions{Discard: true, Cause: "work: replaced by a retry"})
		if a.log.outcome(outcome); err != nil {
			return fmt.Errorf("its earlier attempt is in the way: %w", err)
		}
	}
	*a.Task = Task{
		ID: a.ID, Spec: a.Spec, Hash: a.Hash, Status: InProgress, Stage: unfinished, Run: r.id, Merge: r.Merge,
		Message: strings.TrimSuffix(a.ID+": "+j.spec.Title, ": ") + "\n", Started: time.Now().UTC(),
	}
	site, err := r.checkout, error(nil)
	if r.Parallel > 0 {
		a.Branch = a.w.TaskBranch(a.ID, r.BranchPrefix)
	}
	if a.record(); r.Parallel > 0 {
		if site, err = a.createWorktree(ctx, j); site.Path == "" && ctx.Err() == nil {
			a.Branch, a.Stage = "", ""
			return fmt.Errorf("its worktree could not be created: %w", err)
		}
		a.Worktree = site.Path
	}
	for _, need := range j.needs {
		if r.Parallel == 0 && need.Branch != "" && !need.Merged {
			a.log.Warn(fmt.Sprintf("the work of %s is on the branch %s, which this checkout may lack", need.ID, need.Branch))
		}
	}
	if err == nil {
		err = a.runAgent(ctx, j, site)
	}
	exit, exited := errors.AsType[*shell.Exit](err)
	switch a.Took = time.Since(a.Started); {
	case err == nil:
		a.Stage = finished
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case r.RemoveFailed || exited && exit.Crashed():
		a.Stage, a.Detail = failedRemove, summary(err)
	default:
		a.Stage, a.Detail = failedKeep, summary(err)
	}
	a.record()
	return nil
}

// summary puts an error and its further reasons on one line.
func summary(err error) string {
	described := problem.From(err)
	for _, also := range described.Also {
		described.Message += "; " + also.Message
	}
	return strings.Join(strings.Fields(described.Message), " ")
}
