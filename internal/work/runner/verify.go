package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/agents/feedback"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/merge"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/hook"
	"github.com/activework/activework/internal/worktree/inspect"
	"github.com/activework/activework/internal/worktree/scratch"
)

// verify runs the verify command on the task's commit, in a scratch worktree as a merge does. For a task without a
// branch, it runs in the task's checkout.
func (a *attempt) verify(ctx context.Context) (flow.Event, error) {
	key := a.run.verifyKey(a.Tip)
	if a.Branch != "" && a.VerifiedKey == key {
		return flow.Event{Kind: flow.Verified}, nil
	}
	err := a.runVerify(ctx)
	switch {
	case ctx.Err() != nil && err != nil:
		return flow.Event{}, context.Cause(ctx)
	case err != nil:
		return a.refusalEvent(ctx, err)
	}
	a.VerifiedKey = key
	a.record()
	hasNotes, err := a.hasNotes()
	return flow.Event{Kind: flow.Verified, HasNotes: hasNotes}, err
}

// verifyKey is a task's VerifiedKey once a commit has passed this run's verify command.
func (r *run) verifyKey(commit string) string { return hashOf(commit, r.Verify) }

// needsVerify reports whether this run must verify a completed task that has not passed this run's verify
// command. Work that has landed is not checked again.
func (r *run) needsVerify(t task.Task) bool {
	switch {
	case r.Verify == "" || t.Merged || t.Status != task.Completed:
		return false
	case t.Branch == "":
		return r.Parallel == 0 && t.Checkout == r.checkout.Path && t.VerifiedKey != r.verifyKey(t.Tip)
	}
	return t.VerifiedKey != r.verifyKey(cmp.Or(t.BranchTip, t.Tip))
}

func (a *attempt) runVerify(ctx context.Context) error {
	if a.Branch == "" {
		a.site = a.run.checkout
		site := a.site
		site.Marks = []string{a.Mark()}
		return hook.RunLine(ctx, a.w, hook.Verify, a.run.Verify, site)
	}
	unread, err := lineage.HasUnread(ctx, a.w, a.Tip)
	if err != nil {
		return err
	}
	if unread {
		a.log.Info("verify does not run on unread code", lineage.VouchForCommit(a.Tip))
		return lineage.RefuseUnread(a.Branch, "verify was not run", lineage.VouchForCommit(a.Tip))
	}
	req := scratch.Request{Activity: "verifying", Branch: a.Branch, Commit: a.Tip, Outside: true}
	return scratch.With(ctx, a.w, req, func(tree *scratch.Worktree) error { return tree.Verify(ctx, a.run.Verify) })
}

// merge lands the task's branch on trunk.
func (a *attempt) merge(ctx context.Context) (flow.Event, error) {
	if _, err := a.unclaim(ctx); err != nil { // A merge refuses a branch that a run has claimed.
		return flow.Event{}, err
	}
	merged, err := merge.Land(ctx, a.w, a.Branch, merge.Request{
		Verify: a.run.Verify,
		// All of the work is committed. What is left in the worktree is the set-up's.
		Committed: true,
		Check:     func(string) error { return a.checkMayDeliver() },
		Message:   func(string) string { return a.job.spec.CustomMessage(a.w.Config.CommitMessage) },
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return flow.Event{}, context.Cause(ctx)
	case errors.Is(err, errStopped):
		return flow.Event{}, err
	case errors.Is(err, errNoteWaiting):
		return flow.Event{Kind: flow.NoteArrived}, nil
	case problem.Is(err, problem.Untrusted):
		return a.refusalEvent(ctx, fmt.Errorf("%w; once you have read them, merge it with --trusted", err))
	case err != nil:
		a.MergeErrorCode = problem.From(err).Code
		return a.refusalEvent(ctx, err)
	}
	a.landed = inspect.LandedCommit{Tip: merged.Tip, Proof: merged.How}
	a.Tip = cmp.Or(merged.Commit, a.Tip)
	return flow.Event{Kind: flow.Landed, Detail: merged.How}, nil
}

// refusalEvent turns a failure of verify or of a merge into an event. It has feedback if the agent may be able to help.
func (a *attempt) refusalEvent(ctx context.Context, failure error) (event flow.Event, err error) {
	summary := problem.Summary(failure)
	state := a.Tip
	if a.Branch == "" {
		if state, err = a.digestOfWork(ctx); err != nil {
			return event, errors.Join(failure, err)
		}
	}
	hookErr, isOfHook := errors.AsType[*git.HookError](failure)
	switch {
	case problem.Is(failure, problem.VerifyFailed):
		output := feedback.Section{Heading: summary, Log: a.log.verifyOutput.String()}
		return a.reject(summary, hashOf(state, a.run.Verify), feedback.New(feedback.Verify, nil, a.Log, output)), nil
	case problem.Is(failure, problem.Conflict):
		return a.rejectConflict(summary, ""), nil
	case isOfHook:
		a.log.writeOutput("merge", hookErr.Error())
		if strings.HasPrefix(hookErr.Event, "pre-") { // The others are about the merge's message, which is not the agent's.
			output := feedback.Section{Heading: "The commit that merges it was refused:", Log: hookErr.Error()}
			return a.reject(summary, state, feedback.New(feedback.CommitHook, nil, a.Log, output)), nil
		}
	}
	return flow.Event{Kind: flow.Rejected, Detail: summary}, nil
}
