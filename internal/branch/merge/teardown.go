package merge

import (
	"context"
	"errors"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/worktree/inspect"
	"github.com/activework/activework/internal/worktree/remove"
)

// TearDownOptions adjust TearDown.
type TearDownOptions struct {
	DryRun bool
	// Release ends the caller's claim together with the removal. Someone else's claim still keeps the worktree.
	Release bool
}

// TearDown removes a merged branch and its worktree. If a guard keeps either of them, the
// outcome says so, and that is no error.
func TearDown(ctx context.Context, w *workspace.Workspace, merged Merged, opts TearDownOptions) (result.Outcome, error) {
	v, err := txn.LoadToChange(ctx, w, opts.DryRun)
	if err != nil {
		return result.Outcome{}, err
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return result.Outcome{}, err
	}
	removal := &inspect.Removal{Target: inspect.OfBranch(merged.Branch), Policy: inspect.Policy{ByName: true, Cause: "merge"}}
	target := v.TargetOfBranch(merged.Branch)
	if target.Tree != nil {
		removal.Target = inspect.OfTree(v, target.Tree)
	}
	if opts.Release {
		removal.Releases = view.Select(target.Claims, func(claim *view.Claim) bool { return !v.NeedsForceToRelease(claim) })
		removal.Commit = merged.Commit
		removal.Command = "release-and-cleanup"
	}
	if !merged.Empty {
		removal.JustLanded = inspect.LandedCommit{Tip: merged.Tip, Proof: merged.How}
	}
	inspect.Gather(ctx, v, branches, []*inspect.Removal{removal}, opts.DryRun)
	batch := remove.Batch{View: v, Trunk: branches.Trunk, DryRun: opts.DryRun}
	err = batch.RunAndList(ctx, removal)
	return batch.Outcome, errors.Join(err, batch.Outcome.Err())
}
