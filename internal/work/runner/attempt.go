package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/agents/headless"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/inspect"
)

// attempt is one task being worked on, or wound up. It asks package flow for each step, and takes it.
type attempt struct {
	*task.Task
	run *run
	// job is nil for the task of a dead run.
	job *job
	// w acts as the task's own owner. log puts the task's id before each message.
	w   *workspace.Workspace
	log *taskLog
	// site is where the agent works, once a step has made that ready.
	site view.Site
	// roundsUsed counts the rounds of feedback in this run.
	roundsUsed int
	// endReservation ends the task's reservation on the board. It is nil without Push.
	endReservation func()
	// windingUp is set if the task was interrupted.
	windingUp bool
	// skippedFolders lists the disposable folders that were kept out of its commit.
	skippedFolders []string
	// landed is what this attempt has just merged.
	landed inspect.LandedCommit
	// digestBefore is a digest of the work when the round began, or "" in a new worktree.
	digestBefore string
	// upToDateTip is the tip at which a sync last found nothing to do. It keeps the task from syncing for ever.
	upToDateTip string
	// ranAgent is set once the agent has run, until the scheduler has told the breaker.
	ranAgent bool
	// failedWithoutChange is set if the agent has failed without changing anything.
	failedWithoutChange bool
	// branchIsEmpty is set if the last commit step found no commits on the task's branch.
	branchIsEmpty bool
	// untouched is set if the worktree is still as it was created.
	untouched bool
}

func (r *run) newAttempt(t *task.Task) *attempt {
	owner := r.w.ExplicitOwner
	if owner == "" { // Each agent is an owner of its own.
		owner = r.w.Owner + "/" + t.ID
	}
	log := &taskLog{run: r.log, id: t.ID, task: t}
	return &attempt{Task: t, run: r, w: r.w.BeginAs(owner, log), log: log}
}

// record saves the task's state. Save a new state before acting on it, so that a later run can go on after a crash.
func (a *attempt) record() {
	if err := a.run.store.Save(*a.Task); err != nil {
		a.log.Warn(err.Error())
	}
	a.w.Step("task " + string(a.Status) + " " + string(a.Stage))
}

// gitIn returns a Git for the task's worktree, whose commands stop when ctx ends. They have the task's mark, so
// that a later run can stop a command that outlives this one.
func (a *attempt) gitIn(ctx context.Context, worktree string) (g git.Git, done func()) {
	return workspace.Interruptible(ctx, a.w.Repo.In(worktree).WithEnv(a.Mark()))
}

func (a *attempt) rules() flow.Rules {
	r := a.run
	rules := flow.Rules{
		HasRounds:    r.Rounds > 0,
		RoundsLeft:   r.Rounds - a.roundsUsed,
		Verify:       r.Verify != "",
		Merge:        r.Merge,
		Propose:      r.PR,
		Follow:       r.follows(),
		RemoveFailed: r.RemoveFailed,
		WindingUp:    a.windingUp,
	}
	if client := headless.Named(r.Agent); client != nil {
		rules.Client = client.Name
	}
	return rules
}

// advance takes the task from an event as far as it can go: to its end, or to where it waits for its pull request. If
// ctx ends first, the task stays in progress, and the caller calls windUp. Stoppable ends with ctx, and also when the
// user stops this one task.
func (a *attempt) advance(ctx, stoppable context.Context, event flow.Event) (awaitsPull bool) {
	for {
		move := a.decide(event)
		if a.job != nil {
			a.run.announceStep(a.job, move.Step)
		}
		switch {
		case a.mustWindUp(ctx) && move.Step != flow.End:
			return false
		case move.Step == flow.Wait:
			return true
		case move.Step == flow.End:
			a.cleanUpAndEnd(ctx, move)
			return false
		}
		var err error
		event, err = a.runStep(ctx, stoppable, move.Step)
		if err != nil {
			if a.mustWindUp(ctx) {
				return false
			}
			event = stepFailureEvent(err)
		}
		event.BranchIsEmpty = move.Step == flow.Verify && (a.branchIsEmpty || a.Stage == task.Unchanged)
	}
}

// mustWindUp reports whether the run has been interrupted, and the attempt has not begun to wind up yet.
func (a *attempt) mustWindUp(ctx context.Context) bool { return ctx.Err() != nil && !a.windingUp }

// decide asks for the next move, and saves the task if that has changed it.
func (a *attempt) decide(event flow.Event) flow.Move {
	next, move := flow.Next(*a.Task, a.rules(), event)
	mustSave := next.Stage != a.Stage || next.Feedback != a.Feedback
	hasAnswered := len(next.Answered) > len(a.Answered)
	*a.Task = next
	if mustSave && a.Status == task.InProgress {
		a.record()
	}
	if hasAnswered {
		if err := a.run.store.DeleteAnsweredNotes(next); err != nil {
			a.log.Warn(err.Error())
		}
	}
	return move
}

// runStep carries out one step, and returns the event that results.
func (a *attempt) runStep(ctx, stoppable context.Context, step flow.Step) (flow.Event, error) {
	switch step {
	case flow.Create:
		return a.create(ctx, stoppable)
	case flow.Reopen:
		return a.reopenFirstRound(stoppable)
	case flow.OpenRound:
		return a.openRound(stoppable)
	case flow.RunAgent:
		return a.runRound(ctx, stoppable)
	case flow.Commit:
		return a.commit(stoppable)
	}
	return a.runDeliveryStep(stoppable, step)
}

// runDeliveryStep carries out a step that takes committed work towards trunk. It skips the step if a person
// has stopped the task or sent it a note since the last step.
func (a *attempt) runDeliveryStep(ctx context.Context, step flow.Step) (flow.Event, error) {
	switch err := a.checkMayDeliver(); {
	case errors.Is(err, errNoteWaiting):
		return flow.Event{Kind: flow.NoteArrived}, nil
	case err != nil:
		return flow.Event{}, err
	}
	switch step {
	case flow.Verify:
		return a.verify(ctx)
	case flow.Merge:
		return a.merge(ctx)
	case flow.Propose:
		return a.propose(ctx)
	case flow.Sync:
		return a.sync(ctx)
	case flow.FinishPull:
		return a.finishPull(ctx)
	}
	return flow.Event{}, fmt.Errorf("internal error: there is no step %q", step)
}

// errNoteWaiting holds work back until its agent has had a person's note.
var errNoteWaiting = errors.New("a note is waiting for its agent")

// checkMayDeliver returns errStopped if a person has stopped the task, and errNoteWaiting if they have sent it a note.
// It also fails if they have cancelled or paused its spec. It returns nil once the task has merged.
func (a *attempt) checkMayDeliver() error {
	if a.Merged {
		return nil
	}
	if a.run.store.StopRequested(a.ID) {
		return errStopped
	}
	if err := a.checkSpecStillOpen(); err != nil {
		return err
	}
	hasNotes, err := a.hasNotes()
	if hasNotes {
		return errNoteWaiting
	}
	return err
}

// stepFailureEvent turns the failure of a step into an event.
func stepFailureEvent(failure error) flow.Event {
	if errors.Is(failure, errStopped) {
		return flow.Event{Kind: flow.Stopped, Detail: errStopped.Error()}
	}
	return flow.Event{Kind: flow.StepFailed, Detail: problem.Summary(failure)}
}
