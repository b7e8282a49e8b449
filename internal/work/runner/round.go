package runner

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/agents/headless"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
)

// openRound makes the worktree ready for a round with the task's feedback, and records that the round is under way.
func (a *attempt) openRound(ctx context.Context) (event flow.Event, err error) {
	if err := a.reopen(ctx); err != nil {
		return event, err
	}
	a.MergeErrorCode = ""
	if a.Feedback.Kind == feedback.Conflict {
		conflicts, err := a.pauseInMerge(ctx)
		if err != nil || !conflicts {
			return flow.Event{Kind: flow.MergedCleanly}, err
		}
	}
	if a.Feedback.DigestBefore == "" {
		if a.Feedback.DigestBefore, err = a.digestOfWork(ctx); err != nil {
			return event, err
		}
		if a.Feedback.Kind == feedback.Conflict {
			// If the agent changes nothing, a later commit finds markers in this same state. That must not cost another round.
			a.Feedback.Keys = append(a.Feedback.Keys, feedbackKey(feedback.Conflict, a.Feedback.DigestBefore))
		}
	}
	if a.Feedback.Kind != feedback.Note {
		a.roundsUsed++
		a.logRound()
	}
	a.digestBefore = a.Feedback.DigestBefore
	a.Stage = task.Revising
	a.Tip = "" // Only a task with a tip counts as searched for secrets, and as ready to merge.
	a.record()
	return flow.Event{Kind: flow.Ready}, nil
}

// roundNumber returns the number of the round that is about to run. The first round is 1.
func (a *attempt) roundNumber() int { return len(a.Rounds) + 1 }

// logRound says why the agent runs again.
func (a *attempt) logRound() {
	a.log.Info(fmt.Sprintf("round %d: %s", a.roundNumber(), a.Feedback.Summary))
}

// runRound runs the agent once, and judges how that went.
func (a *attempt) runRound(ctx, stoppable context.Context) (flow.Event, error) {
	if err := a.readNotes(); err != nil {
		return flow.Event{}, err
	}
	if err := a.recordTipBeforeRound(ctx); err != nil {
		return flow.Event{}, err
	}
	started := time.Now()
	var result headless.Result
	failure := a.runWatched(stoppable, func() (err error) {
		result, err = a.runAgent(stoppable)
		return err
	})
	if failure != nil && ctx.Err() != nil {
		return flow.Event{}, context.Cause(ctx)
	}
	round := task.Round{Took: time.Since(started), Tokens: result.Tokens}
	if a.Feedback != nil {
		round.Feedback = a.Feedback.Kind
	}
	a.Rounds = append(a.Rounds, round)
	a.ranAgent = !errors.Is(failure, errStopped)
	a.Agent = occupancy.Identity{}
	switch {
	case errors.Is(failure, errStopped):
		return stepFailureEvent(failure), nil
	case failure == nil && a.Feedback == nil && len(result.Denied) == 0: // The commit will show whether it changed anything.
		return flow.Event{Kind: flow.AgentFinished}, nil
	}

	changed := a.hasChanged(context.WithoutCancel(ctx))
	if failure == nil && !changed && len(result.Denied) > 0 {
		failure = fmt.Errorf("%s was not allowed to use %s, and changed nothing: allow that with agent_args in %s", a.run.Agent, text.FirstFew(result.Denied), config.FileName)
	}
	if failure != nil {
		a.failedWithoutChange = !changed
		return agentFailureEvent(failure), nil
	}
	return flow.Event{Kind: flow.AgentFinished, Changed: changed}, nil
}

// agentFailureEvent describes a failure of the agent, or of its worktree's set-up.
func agentFailureEvent(err error) flow.Event {
	exit, exited := errors.AsType[*shell.Exit](err)
	return flow.Event{Kind: flow.AgentFailed, Detail: problem.Summary(err), Crashed: exited && exit.Crashed()}
}

// hasChanged reports whether the round has changed the work, and sets untouched. An error counts as a change.
func (a *attempt) hasChanged(ctx context.Context) bool {
	now, err := a.digestOfWork(ctx)
	if err != nil {
		return true
	}
	if a.Branch != "" && !a.HasFinishedOnce() {
		own, err := ownBranch(ctx, a.w, *a.Task)
		a.untouched = err == nil && now == own.fork
	}
	return !a.untouched && now != a.digestBefore
}

// reject returns the event for work that the agent may be able to put right. State identifies the work as it is now.
// An agent hears one kind of feedback only once for one state, however the wording varies.
func (a *attempt) reject(summary, state string, content feedback.Feedback) flow.Event {
	given := &task.Feedback{Feedback: content, Summary: summary, Keys: []string{feedbackKey(content.Kind, state)}, Tip: a.Tip}
	return flow.Event{Kind: flow.Rejected, Detail: summary, Feedback: given}
}

func feedbackKey(kind feedback.Kind, state string) string { return string(kind) + " " + state }
