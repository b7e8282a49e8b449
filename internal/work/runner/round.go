package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/agents/headless"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/sys/git"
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
	if a.Feedback.Kind == feedback.Conflict {
		conflicts, err := a.pauseInMerge(ctx)
		if err != nil || !conflicts {
			return flow.Event{What: flow.MergedCleanly}, err
		}
	}
	if a.Feedback.Before == "" {
		if a.Feedback.Before, err = a.digestOfWork(ctx); err != nil {
			return event, err
		}
		if a.Feedback.Kind == feedback.Conflict { // If the round changes nothing, this is the state whose markers are left.
			a.Feedback.Keys = append(a.Feedback.Keys, feedbackKey(feedback.Conflict, a.Feedback.Before))
		}
	}
	if a.Feedback.Kind != feedback.Note {
		a.roundsUsed++
		a.log.Info(fmt.Sprintf("round %d: %s", len(a.Rounds)+1, a.Feedback.Summary))
	}
	a.before = a.Feedback.Before
	a.Stage = task.Revising
	a.Tip = "" // Only a task with a tip counts as searched for secrets, and as ready to merge.
	a.record()
	return flow.Event{What: flow.Ready}, nil
}

// runRound runs the agent once, and judges how that went.
func (a *attempt) runRound(ctx, stoppable context.Context) (flow.Event, error) {
	if err := a.readNotes(); err != nil {
		return flow.Event{}, err
	}
	started := time.Now()
	var said headless.Result
	failure := a.runWatched(stoppable, func() (err error) {
		said, err = a.runAgent(stoppable)
		return err
	})
	if failure != nil && ctx.Err() != nil {
		return flow.Event{}, context.Cause(ctx)
	}
	round := task.Round{Took: time.Since(started), Tokens: said.Tokens}
	if a.Feedback != nil {
		round.Feedback = a.Feedback.Kind
	}
	a.Rounds = append(a.Rounds, round)
	a.ranAgent = !errors.Is(failure, errStopped)
	a.Agent = occupancy.Identity{}
	switch {
	case errors.Is(failure, errStopped):
		return eventOf(failure), nil
	case failure == nil && a.Feedback == nil && len(said.Denied) == 0: // The commit will show whether it changed anything.
		return flow.Event{What: flow.AgentFinished}, nil
	}

	changed := a.hasChanged(context.WithoutCancel(ctx))
	if failure == nil && !changed && len(said.Denied) > 0 {
		failure = fmt.Errorf("%s was not allowed to use %s, and changed nothing: allow that with agent_args in %s", a.run.Agent, text.FirstFew(said.Denied), config.FileName)
	}
	if failure != nil {
		a.failedIdle = !changed
		return failureOf(failure), nil
	}
	return flow.Event{What: flow.AgentFinished, Changed: changed}, nil
}

// failureOf describes a failure of the agent, or of its worktree's set-up.
func failureOf(err error) flow.Event {
	exit, exited := errors.AsType[*shell.Exit](err)
	return flow.Event{What: flow.AgentFailed, Detail: problem.Summary(err), Crashed: exited && exit.Crashed()}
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
	return !a.untouched && now != a.before
}

// digestOfWork returns a text that changes whenever the work in the site does. It is the commit if nothing is uncommitted.
func (a *attempt) digestOfWork(ctx context.Context) (string, error) {
	status, err := a.w.Repo.In(a.site.Path).WithoutHooks().Status(ctx, git.StatusOptions{Submodules: "dirty", SkipUnreadable: true})
	if err != nil {
		return "", fmt.Errorf("read its changes: %w", err)
	}
	var changes []string
	for _, path := range status.Paths() {
		digest, err := digestOf(filepath.Join(a.site.Path, path))
		if err != nil {
			return "", fmt.Errorf("read its changes: %w", err)
		}
		isOfSetUp := func(file task.SetUpFile) bool { return string(file.Path) == path && file.Digest == digest }
		if !slices.ContainsFunc(a.SetUp, isOfSetUp) {
			changes = append(changes, path+"\x00"+digest)
		}
	}
	if len(changes) == 0 {
		return status.Head, nil
	}
	slices.Sort(changes)
	return keyOf(slices.Concat([]string{status.Head}, changes, status.Unmerged)...), nil
}

// keyOf returns a short text that is the same only for the same parts.
func keyOf(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// reject returns the event for work that the agent may be able to put right. State identifies the work as it is now.
// An agent hears one kind of feedback only once for one state, however the wording varies.
func (a *attempt) reject(summary, state string, said feedback.Feedback) flow.Event {
	given := &task.Feedback{Feedback: said, Summary: summary, Keys: []string{feedbackKey(said.Kind, state)}, Tip: a.Tip}
	return flow.Event{What: flow.Rejected, Detail: summary, Feedback: given}
}

func feedbackKey(kind feedback.Kind, state string) string { return string(kind) + " " + state }
