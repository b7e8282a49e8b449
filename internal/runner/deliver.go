package runner

import (
	"cmp"
	"context"
	"fmt"

	"github.com/activework/activework/internal/handler/merge"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/task"
	"github.com/activework/activework/internal/workspace"
)

// deliver commits finished work, removes its worktree, and merges it if that was asked for.
func (a *attempt) deliver(ctx context.Context) (ending, error) {
	if err := a.commitLeftovers(ctx); err != nil {
		return ending{}, fmt.Errorf("its changes could not be committed: %s", problem.Summary(err))
	}
	tip, err := ownTip(context.WithoutCancel(ctx), a.w, *a.Task)
	if err != nil {
		return ending{}, err
	}
	if tip != "" {
		a.Tip = tip
		a.record()
	}
	if err := a.removeOwn(ctx, keepBranch, "work"); err != nil {
		return ending{}, cleanupFailed(err)
	}
	switch {
	case !a.Merge || tip == "":
		return ending{task.Completed, ""}, nil
	case a.windingUp:
		return ending{task.Pending, "finished, but interrupted before its merge"}, nil
	case ctx.Err() != nil:
		return ending{}, context.Cause(ctx)
	}
	return a.land(ctx)
}

func (a *attempt) land(ctx context.Context) (ending, error) {
	merged, err := merge.Land(ctx, a.w, a.Branch, merge.Request{Verify: a.run.Verify})
	if err != nil {
		return ending{}, err
	}
	a.Merged = true
	outcome, err := merge.TearDown(context.WithoutCancel(ctx), a.w, merged, false)
	a.log.outcome(outcome)
	if err != nil {
		return ending{}, fmt.Errorf("%s, but %w", merged.How, cleanupFailed(err))
	}
	return ending{task.Completed, merged.How}, nil
}

// commitLeftovers commits what the agent left in the task's worktree, if that
// is still there. After a signal it runs none of git's hooks.
func (a *attempt) commitLeftovers(ctx context.Context) error {
	hurried := ctx.Err() != nil
	if hurried {
		ctx = context.WithoutCancel(ctx)
	}
	snap, err := snapshot.Load(ctx, a.w)
	if err != nil {
		return err
	}
	tree := ownTree(snap, *a.Task)
	if tree == nil {
		return nil
	}
	if err := a.checkCommittable(ctx, snap, tree); err != nil {
		return err
	}
	g, done := workspace.Interruptible(ctx, a.w.Repo.In(tree.Path))
	defer done()
	committed, err := g.CommitAll(ctx, a.Message, !hurried)
	if committed && hurried {
		a.log.Warn("its changes were committed in a hurry, without running any of git's commit hooks")
	}
	return err
}

func (a *attempt) checkCommittable(ctx context.Context, snap *snapshot.Snapshot, tree *snapshot.Tree) error {
	if err := snap.CheckUsable(tree); err != nil {
		return err
	}
	paused, err := a.w.Repo.Paused(ctx, tree.Admin)
	switch {
	case err != nil:
		return err
	case paused != "":
		return fmt.Errorf("the agent left a %s unfinished", paused)
	case tree.Branch != a.Branch:
		return fmt.Errorf("the agent left its branch %s for %s", a.Branch, cmp.Or(tree.Branch, "a detached HEAD"))
	}
	return nil
}
