package merge

import (
	"context"
	"errors"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/worktree/inspect"
	"github.com/activework/activework/internal/worktree/remove"
)

// TearDown removes a merged branch and its worktree. If a guard keeps either of them, the
// outcome says so, and that is no error.
func TearDown(ctx context.Context, w *workspace.Workspace, merged Merged, dryRun bool) (result.Outcome, error) {
	v, err := txn.LoadToChange(ctx, w, dryRun)
	if err != nil {
		return result.Outcome{}, err
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return result.Outcome{}, err
	}
	removal := &inspect.Removal{Target: inspect.OfBranch(merged.Branch), Policy: inspect.Policy{ByName: true, Cause: "merge"}}
	if tree := v.TargetOfBranch(merged.Branch).Tree; tree != nil {
		removal.Target = inspect.OfTree(v, tree)
	}
	if !merged.Empty {
		removal.JustLanded = inspect.LandedCommit{Tip: merged.Tip, Proof: merged.How}
	}
	inspect.Gather(ctx, v, branches, []*inspect.Removal{removal}, dryRun)
	batch := remove.Batch{View: v, Trunk: branches.Trunk, DryRun: dryRun}
	err = batch.RunAndList(ctx, removal)
	return batch.Outcome, errors.Join(err, batch.Outcome.Err())
}
