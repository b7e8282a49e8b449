package create

import (
	"cmp"
	"context"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// findExisting finds the worktree or claim that already has the name. It never reads the name as a path,
// and never returns the main checkout.
func (c *creation) findExisting(ctx context.Context, v *view.View) (view.Target, error) {
	target, err := v.FindByName(c.Name, "claim")
	switch {
	case err != nil:
		return target, err
	case !target.Found():
		target.Claims = v.ClaimsWithoutWorktreeOn(c.Name)
	case target.Tree != nil && target.Tree.Main:
		target.Tree = nil
	case target.Tree != nil && c.Carry:
		return target, refuseExisting(c.Name)
	case target.Tree != nil && c.Branch != "":
		return target, problem.New(problem.Refused, problem.Exists, "a worktree named %s already exists at %s", c.Name, target.Tree.Path)
	case target.Tree != nil && len(v.ClaimsWithID(c.Name)) == 0:
		return target, c.checkNotAnotherBranch(ctx, v, target.Tree)
	}
	return target, nil
}

// checkNotAnotherBranch refuses a worktree that has the right folder but belongs to another branch.
// For example, the branches a/b and a+b both get the folder a+b.
func (c *creation) checkNotAnotherBranch(ctx context.Context, v *view.View, tree *view.Tree) error {
	name, branch := tree.Record().Name, tree.WorkBranch()
	if name == c.Name || branch == c.Name || c.w.PathFor(cmp.Or(name, branch)) != c.w.PathFor(c.Name) {
		return nil
	}
	tip, err := c.w.Repo.ResolveCommit(ctx, git.Heads+c.Name)
	if err != nil || tip == "" {
		return err
	}
	return problem.New(problem.Refused, problem.Exists, "The folder for the branch %s belongs to the worktree %s", c.Name, v.NameOf(tree)).
		Hint(problem.Shell("use another folder", "git", "worktree", "add", c.w.PathFor(c.Name+"-2"), c.Name))
}

// claimExisting claims a worktree that is already there.
func (c *creation) claimExisting(ctx context.Context, tx *txn.Tx, tree *view.Tree) error {
	if err := tx.CheckUsable(tree); err != nil {
		return err
	}
	if c.Base != "" && len(c.prepared.Replaces) == 0 {
		c.w.Log.Warn("--base has no effect: the worktree exists")
	}
	if err := tx.AssignPort(tree); err != nil {
		return err
	}
	branches, err := trunk.List(ctx, c.w)
	if err != nil {
		return err
	}
	c.created = &Created{Base: branches.Record(tree.Branch).Base, Existed: true}
	return c.writeClaim(tx, tree)
}

// finishExisting applies --trusted to a worktree that was already there, and runs its set-up if that
// never finished.
func (c *creation) finishExisting(ctx context.Context) error {
	if c.Trusted {
		if err := c.vouchForExisting(ctx); err != nil {
			return err
		}
	}
	if !c.created.Tree.Record().NeedsSetUp {
		return nil
	}
	return SetUp(ctx, c.w, c.created.Tree, c.site())
}
