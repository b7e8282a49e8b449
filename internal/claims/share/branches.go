package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// branchPush is what an exchange knows while it pushes the branches of a run.
type branchPush struct {
	run    Run
	outbox *outbox
	// skipped has the tasks whose branches are left out of the next push, with the reasons.
	skipped SkippedBranches
	// remoteTips has the remote's tip of each branch that we looked up after a failed push. It is "" if the
	// remote has no such branch.
	remoteTips map[string]string
	// approved lists the commits that the pre-push hook has passed.
	approved []string
	// failures counts the pushes that have failed, and failingSince is when the first did.
	failures     int
	failingSince time.Time
}

// mayPush reports whether a task's branch may go with the next push.
func (x *exchange) mayPush(id string) bool {
	return x.branches != nil && slices.Contains(x.branches.run.Tasks, id) && x.branches.skipped[id] == nil
}

// pushBranches retries until each branch of a run has been pushed or skipped.
func (x *exchange) pushBranches(ctx context.Context, run Run, box *outbox) (SkippedBranches, error) {
	skipped := SkippedBranches{}
	x.branches = &branchPush{run: run, outbox: box, skipped: skipped, remoteTips: map[string]string{}}
	defer func() { x.branches = nil }()
	for {
		p, err := x.planPush(ctx)
		if err != nil {
			return skipped, x.failRequests(ctx, p, err)
		}
		if len(p.branches) == 0 {
			return skipped, nil
		}

		// Both steps give up the turn, so each is followed by a new plan.
		if unasked := slices.IndexFunc(p.branches, x.needsPrePush); unasked >= 0 {
			err = x.withTurnReleased(ctx, func() { x.runPrePush(ctx, p.branches[unasked]) })
		} else {
			err = x.pushWithBranches(ctx, p)
		}
		if err != nil {
			return skipped, err
		}
	}
}

// withTurnReleased gives up the turn, calls slow, and waits for the turn again. Other commands may fetch
// meanwhile, so plan again afterwards.
func (x *exchange) withTurnReleased(ctx context.Context, slow func()) error {
	x.endTurn()
	slow()
	return x.takeTurn(ctx)
}

func (x *exchange) needsPrePush(planned plannedBranch) bool {
	return !slices.Contains(x.branches.approved, planned.Tip)
}

// runPrePush runs the user's pre-push hook for a branch. It runs once, before the push, because a slow
// hook inside the push would lose every race for the ref.
func (x *exchange) runPrePush(ctx context.Context, planned plannedBranch) {
	err := x.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
		return g.AskPrePush(ctx, x.w.Config.ClaimsRemote, planned.Tip, git.Heads+planned.Branch)
	})
	if err != nil {
		x.skipBranches(err, planned)
		return
	}
	x.branches.approved = append(x.branches.approved, planned.Tip)
}

// pushWithBranches tries one atomic push of a planned board and its branches.
// If another command changes the board meanwhile, the remote refuses the whole push.
func (x *exchange) pushWithBranches(ctx context.Context, p *plan) error {
	claims, err := x.commit(ctx, p)
	if err != nil {
		return err
	}
	updates := []git.Update{claims}
	for _, planned := range p.branches {
		updates = append(updates, git.Update{Ref: git.Heads + planned.Branch, Commit: planned.Tip, Expected: planned.replaces})
	}
	box := x.branches.outbox
	if err := box.copyFrom(x.annexPath()); err != nil {
		return err
	}

	var failure error
	err = x.withTurnReleased(ctx, func() {
		began := time.Now()
		x.w.Step("pushing claims")
		failure = x.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
			return x.w.Repo.Annex(g, box.path).PushWithBranches(ctx, g, x.w.Config.ClaimsRemote, updates...)
		})
		if failure != nil && !problem.Is(failure, problem.Network) {
			failure = cmp.Or(backOff(ctx, x.branches.failures, time.Since(began)), failure)
		}
	})
	if err != nil {
		return err
	}
	if failure != nil {
		return x.prepareRetry(ctx, p, claims, failure)
	}
	x.w.Step("claims pushed")
	x.recordPushed(ctx, p.branches)
	x.warnOnce(p)
	return x.savePushedFromOutbox(p, claims)
}

// savePushedFromOutbox stores the board that was just pushed, and moves the outbox into the annex's place.
func (x *exchange) savePushedFromOutbox(p *plan, pushed git.Update) error {
	if x.copy.Commit != pushed.Expected { // Another command has fetched this board, or a later one.
		return nil
	}
	if _, err := x.unsure().Set(); err != nil {
		return err
	}
	if err := x.branches.outbox.moveTo(x.annexPath()); err != nil {
		return err
	}
	x.fresh = true
	return x.savePushed(p, pushed.Commit)
}

// prepareRetry finds out why a push with branches has failed, and skips the branches that are not
// worth another try.
func (x *exchange) prepareRetry(ctx context.Context, p *plan, claims git.Update, failure error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if x.branches.failures++; x.branches.failures == 1 {
		x.branches.failingSince = time.Now()
	}
	if problem.Is(failure, problem.Network) || time.Since(x.branches.failingSince) > retryTimeLimit {
		x.skipBranches(failure, p.branches...)
		return nil
	}

	// A lost race, a lost answer and a refusal look alike. Where the ref is now tells them apart.
	if err := x.fetch(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), x.firstCause(failure, err))
	}
	if x.copy.Commit != claims.Expected {
		return nil
	}
	return x.withTurnReleased(ctx, func() { x.lookUpRefused(ctx, p.refusedBranch(failure), failure) })
}

// SkippedBranches says why each task's branch was not pushed. Its keys are the ids of the tasks.
type SkippedBranches map[string]error

func (h SkippedBranches) Error() string {
	var reasons []error
	for _, id := range slices.Sorted(maps.Keys(h)) {
		reasons = append(reasons, h[id])
	}
	return errors.Join(reasons...).Error()
}

// skipBranches leaves branches out of the next push, so that one refused branch does not stop the others.
func (x *exchange) skipBranches(failure error, branches ...plannedBranch) {
	for _, refused := range branches {
		x.branches.skipped[refused.ID] = fmt.Errorf("the branch %s was not pushed: %w", refused.Branch, failure)
	}
}

// refusedBranch returns the branch that the remote has refused. If the remote does not say which, it returns
// the last branch.
func (p *plan) refusedBranch(failure error) plannedBranch {
	rejection, rejected := errors.AsType[*git.Rejection](failure)
	for _, planned := range p.branches {
		if rejected && slices.Contains(rejection.Causes, git.Heads+planned.Branch) {
			return planned
		}
	}
	return p.branches[len(p.branches)-1]
}

// lookUpRefused looks a refused branch up on the remote, since someone may have deleted or changed it
// there. It skips the branch if the remote is as we expected, or if this is the second refusal.
func (x *exchange) lookUpRefused(ctx context.Context, refused plannedBranch, failure error) {
	if _, known := x.branches.remoteTips[refused.Branch]; known {
		x.skipBranches(failure, refused)
		return
	}
	head, err := lineage.FetchHead(ctx, x.w, x.w.Config.ClaimsRemote, git.Heads+refused.Branch)
	if err != nil || head.Commit == refused.replaces {
		x.skipBranches(failure, refused)
		return
	}
	x.branches.remoteTips[refused.Branch] = head.Commit
}
