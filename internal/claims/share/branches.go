package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// branchPush is what an exchange knows while it pushes the branches of a run.
type branchPush struct {
	run    Run
	outbox *outbox
	// held has the tasks whose branches are left out of the next push.
	held HeldBack
	// found has the commit, or "", of each branch that was looked up on the remote after a push of it had failed.
	found map[string]string
	// approved lists the commits that the pre-push hook has passed.
	approved []string
	// failures counts the pushes that have failed, and failingSince is when the first did.
	failures     int
	failingSince time.Time
}

// mayPush reports whether a task's branch may go with the next push.
func (x *exchange) mayPush(id string) bool {
	return x.branches != nil && slices.Contains(x.branches.run.Tasks, id) && x.branches.held[id] == nil
}

// pushBranches goes on until each branch of a run has been pushed or is held back.
func (x *exchange) pushBranches(ctx context.Context, run Run, box *outbox) (HeldBack, error) {
	held := HeldBack{}
	x.branches = &branchPush{run: run, outbox: box, held: held, found: map[string]string{}}
	defer func() { x.branches = nil }()
	for {
		p, err := x.planPush(ctx)
		if err != nil {
			return held, x.fail(ctx, p, err)
		}
		if len(p.branches) == 0 {
			return held, nil
		}

		// Both steps give up the turn, so each is followed by a new plan.
		if unasked := slices.IndexFunc(p.branches, x.needsApproval); unasked >= 0 {
			err = x.outOfTurn(ctx, func() { x.approve(ctx, p.branches[unasked]) })
		} else {
			err = x.pushWithBranches(ctx, p)
		}
		if err != nil {
			return held, err
		}
	}
}

// outOfTurn lets the other commands of this clone talk to the remote while slow runs.
// They may replace the copy and the annex.
func (x *exchange) outOfTurn(ctx context.Context, slow func()) error {
	x.endTurn()
	slow()
	return x.takeTurn(ctx)
}

func (x *exchange) needsApproval(planned delivery) bool {
	return !slices.Contains(x.branches.approved, planned.Tip)
}

// approve asks the user's pre-push hook about a branch. It asks once and ahead
// of the push, since a slow hook would lose every race for the ref.
func (x *exchange) approve(ctx context.Context, planned delivery) {
	err := x.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
		return g.AskPrePush(ctx, x.w.Config.ClaimsRemote, planned.Tip, git.Heads+planned.Branch)
	})
	if err != nil {
		x.holdBack(err, planned)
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
	err = x.outOfTurn(ctx, func() {
		began := time.Now()
		x.w.Step("pushing claims")
		failure = x.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
			return x.w.Repo.Annex(g, box.path).PushBeside(ctx, g, x.w.Config.ClaimsRemote, updates...)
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
	x.tell(p)
	return x.keepOutbox(p, claims)
}

// keepOutbox makes a board that went with branches this clone's copy, and the outbox its annex.
func (x *exchange) keepOutbox(p *plan, pushed git.Update) error {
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
	return x.keepPushed(p, pushed.Commit)
}

// prepareRetry finds out why a push with branches has failed, and holds back those that are not worth another try.
func (x *exchange) prepareRetry(ctx context.Context, p *plan, claims git.Update, failure error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if x.branches.failures++; x.branches.failures == 1 {
		x.branches.failingSince = time.Now()
	}
	if problem.Is(failure, problem.Network) || time.Since(x.branches.failingSince) > patience {
		x.holdBack(failure, p.branches...)
		return nil
	}

	// A lost race, a lost answer and a refusal look alike. Where the ref is now tells them apart.
	if err := x.fetch(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), x.firstCause(failure, err))
	}
	if x.copy.Commit != claims.Expected {
		return nil
	}
	return x.outOfTurn(ctx, func() { x.reconsider(ctx, p.culprit(failure), failure) })
}

// HeldBack says, by the id of each task, why its branch has stayed behind.
type HeldBack map[string]error

func (h HeldBack) Error() string {
	var reasons []error
	for _, id := range slices.Sorted(maps.Keys(h)) {
		reasons = append(reasons, h[id])
	}
	return errors.Join(reasons...).Error()
}

// holdBack leaves branches out of the next push, so that one which is refused stops nothing else.
func (x *exchange) holdBack(failure error, branches ...delivery) {
	for _, refused := range branches {
		x.branches.held[refused.ID] = fmt.Errorf("the branch %s was not pushed: %w", refused.Branch, failure)
	}
}

// culprit returns the branch for whose sake a push has failed, or the last if the remote does not say.
func (p *plan) culprit(failure error) delivery {
	rejection, rejected := errors.AsType[*git.Rejection](failure)
	for _, delivery := range p.branches {
		if rejected && slices.Contains(rejection.Causes, git.Heads+delivery.Branch) {
			return delivery
		}
	}
	return p.branches[len(p.branches)-1]
}

// reconsider looks up a branch whose push has failed, since people may have deleted or changed it. If that has been done, it holds it back.
func (x *exchange) reconsider(ctx context.Context, refused delivery, failure error) {
	if _, known := x.branches.found[refused.Branch]; known {
		x.holdBack(failure, refused)
		return
	}
	head, err := lineage.FetchHead(ctx, x.w, x.w.Config.ClaimsRemote, git.Heads+refused.Branch)
	if err != nil || head.Commit == refused.replaces {
		x.holdBack(failure, refused)
		return
	}
	x.branches.found[refused.Branch] = head.Commit
}

// errOthersCommits means that a push would overwrite what someone else has put on a task's branch.
var errOthersCommits = errors.New("the remote has other commits under that name: take them in with sync and push with pr, or delete that branch there")

// adjust fits a delivery to the remote's branch, if that was looked up.
func (x *exchange) adjust(ctx context.Context, planned delivery) (delivery, error) {
	theirs, known := x.branches.found[planned.Branch]
	if !known {
		return planned, nil
	}
	planned.replaces = theirs
	if theirs == "" {
		return planned, nil
	}
	branches, err := trunk.List(ctx, x.w)
	if err != nil {
		return planned, err
	}
	isOurs, err := x.w.Repo.IsAncestor(ctx, theirs, planned.Tip)
	if isOurs || err != nil || branches.JudgeCommit(ctx, theirs, true).State == landed.Landed {
		return planned, err
	}
	return planned, errOthersCommits
}
