package publish

import (
	"context"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// checkNothingWithdrawn refuses to push commits that someone has removed from the remote branch, from a parent or
// from trunk. They may have been removed because they contain a secret.
func (b *branch) checkNothingWithdrawn(ctx context.Context, rewrite lineage.Rewrite) error {
	withdrawn, err := b.family.Withdrawn(ctx, rewrite, b.name, b.tip)
	if err != nil {
		return err
	}
	if len(withdrawn.Commits) > 0 {
		return b.refuseToRepublish(withdrawn)
	}
	for _, parent := range b.family.Parents(ctx, b.name) {
		if err := b.checkNothingTakenOffParent(ctx, parent); err != nil {
			return err
		}
	}
	if err := b.checkNothingPurged(ctx); err != nil {
		return err
	}
	return b.checkParentDroppedNothing(ctx)
}

// checkNothingTakenOffParent refuses commits that someone has removed from a parent's remote branch.
func (b *branch) checkNothingTakenOffParent(ctx context.Context, parent string) error {
	rewrite, err := b.family.RewriteOf(ctx, b.family.RemoteBranchOf(parent))
	if err != nil {
		return err
	}
	find := func(tip string) (lineage.Withdrawn, error) { return b.family.Withdrawn(ctx, rewrite, b.name, tip) }
	return b.checkPushAddsNone(find, problem.RunOn("bring the stack up to date", "sync", b.view.NameOfBranch(parent), b.target.Name))
}

// checkNothingPurged refuses commits that have been taken off the remote's trunk.
func (b *branch) checkNothingPurged(ctx context.Context) error {
	purge, err := b.family.PurgeOfTrunk(ctx)
	if err != nil {
		return err
	}
	find := func(tip string) (lineage.Withdrawn, error) { return b.family.Purged(ctx, purge, b.name, tip) }
	return b.checkPushAddsNone(find)
}

// checkPushAddsNone refuses the commits that find sees in the branch, unless the remote's branch has them already.
func (b *branch) checkPushAddsNone(find func(tip string) (lineage.Withdrawn, error), remedies ...problem.Hint) error {
	withdrawn, err := find(b.tip)
	if err != nil || len(withdrawn.Commits) == 0 {
		return err
	}
	if b.pushed.Tip != "" {
		stillThere, err := find(b.pushed.Tip)
		if err != nil {
			return err
		}
		withdrawn = withdrawn.Without(stillThere)
	}
	if len(withdrawn.Commits) == 0 {
		return nil
	}
	return b.refuseToRepublish(withdrawn, remedies...)
}

func (b *branch) refuseToRepublish(withdrawn lineage.Withdrawn, remedies ...problem.Hint) error {
	return problem.New(problem.Refused, problem.Behind, "Not pushed: %s", withdrawn).
		Hint(problem.Shell("see it, to drop it here too", "git", "show", text.ShortID(withdrawn.Newest()))).
		Hint(remedies...).
		Hint(b.pushAnyway("or publish it again"))
}

// checkParentDroppedNothing refuses a stacked branch that would publish work which its parent has dropped here.
func (b *branch) checkParentDroppedNothing(ctx context.Context) error {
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
	return problem.New(problem.Refused, problem.Behind, "Not pushed: %s stands on %s, which has work that its parent %s has dropped since", b.name, text.ShortID(fork), parent).
		Hint(problem.RunOn("drop it here too", "sync", b.target.Name), b.pushAnyway("or publish it"))
}
