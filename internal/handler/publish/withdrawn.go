package publish

import (
	"context"

	"github.com/activework/activework/internal/lineage"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/trunk"
)

// checkNothingWithdrawn refuses to publish again what has been taken off the branch, a parent or trunk. It may be a secret.
func (b *branch) checkNothingWithdrawn(ctx context.Context) error {
	copies := []trunk.Copy{b.pushed}
	for _, parent := range b.family.Parents(ctx, b.name) {
		copies = append(copies, b.family.CopyOf(parent))
	}
	for _, pushed := range copies {
		withdrawn, err := b.withdrawnFrom(ctx, pushed)
		switch {
		case err != nil:
			return err
		case len(withdrawn.Commits) == 0:
		case pushed == b.pushed:
			return b.refuseToRepublish(withdrawn)
		default:
			return b.refuseToRepublish(withdrawn, problem.RunOn("bring the stack up to date", "sync", b.snap.NameOfBranch(pushed.Branch), b.target.Name))
		}
	}
	if err := b.checkNothingPurged(ctx); err != nil {
		return err
	}
	return b.checkParentStillHasIt(ctx)
}

func (b *branch) refuseToRepublish(withdrawn lineage.Withdrawn, remedies ...problem.Hint) error {
	return problem.New(problem.Refused, problem.Behind, "Not pushed: %s", withdrawn).
		Hint(problem.Shell("see it, to drop it here too", "git", "show", text.Short(withdrawn.Newest()))).
		Hint(remedies...).
		Hint(b.pushAnyway("or publish it again"))
}

// checkNothingPurged refuses commits that have been taken off the remote's trunk, unless the remote's branch has them already.
func (b *branch) checkNothingPurged(ctx context.Context) error {
	purge, err := b.family.PurgeOfTrunk(ctx)
	if err != nil {
		return err
	}
	purged, err := b.family.Purged(ctx, purge, b.name, b.tip)
	if err != nil {
		return err
	}
	if b.pushed.Tip != "" {
		stillThere, err := b.family.Purged(ctx, purge, b.name, b.pushed.Tip)
		if err != nil {
			return err
		}
		purged = purged.Beyond(stillThere)
	}
	if len(purged.Commits) == 0 {
		return nil
	}
	return b.refuseToRepublish(purged)
}

// checkParentStillHasIt refuses a stacked branch that would publish work which its parent has dropped here.
func (b *branch) checkParentStillHasIt(ctx context.Context) error {
	parent := b.family.Parent(ctx, b.name)
	if parent == "" {
		return nil
	}
	fork, err := b.family.DroppedBy(ctx, parent, b.name)
	if err != nil || fork == "" {
		return err
	}
	if b.pushed.Tip != "" {
		if isThere, err := b.w.Repo.IsAncestor(ctx, fork, b.pushed.Tip); isThere || err != nil {
			return err
		}
	}
	return problem.New(problem.Refused, problem.Behind, "Not pushed: %s stands on %s, which has work that its parent %s has dropped since", b.name, text.Short(fork), parent).
		Hint(problem.RunOn("drop it here too", "sync", b.target.Name), b.pushAnyway("or publish it"))
}

// withdrawnFrom finds what has been taken off a remote's branch, and would be back on the remote after the push.
func (b *branch) withdrawnFrom(ctx context.Context, pushed trunk.Copy) (lineage.Withdrawn, error) {
	rewrite, err := b.family.RewriteOf(ctx, pushed)
	if err != nil {
		return lineage.Withdrawn{}, err
	}
	withdrawn, err := b.family.Withdrawn(ctx, rewrite, b.name, b.tip)
	if err != nil || pushed == b.pushed || b.pushed.Tip == "" {
		return withdrawn, err
	}
	stillThere, err := b.family.Withdrawn(ctx, rewrite, b.name, b.pushed.Tip)
	return withdrawn.Beyond(stillThere), err
}
