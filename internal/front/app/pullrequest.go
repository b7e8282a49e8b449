package app

import (
	"context"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/syncing"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
)

// checkOutPullRequest checks out a pull request, or brings its checkout up to date.
func checkOutPullRequest(ctx context.Context, w *workspace.Workspace, req WorktreeRequest) (*create.Created, error) {
	if req.Base != "" {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--base and a pull request contradict each other: give one")
	}
	found, err := create.FetchPull(ctx, w, req.Name)
	if err != nil {
		return nil, err
	}
	req.Name = lineage.PullWorktreeName(found.Number)
	req.Pull = found
	req.Claim.MayUpdateOwn = true

	created, err := create.Create(ctx, w, req)
	if err != nil || created.NewBranch {
		return created, err
	}
	if err := updateExisting(ctx, w, created, found.Head.Commit); err != nil {
		return created, err
	}
	return created, create.SetUpIfVouched(ctx, w, created)
}

// updateExisting updates an existing worktree from the pull request or the remote branch that it checks out.
func updateExisting(ctx context.Context, w *workspace.Workspace, created *create.Created, head string) error {
	synced, err := syncing.Follow(ctx, w, created.Path, head)
	if synced.Status == syncing.Updated {
		w.Log.Info("Updated " + created.Name + ": " + synced.Detail)
	}
	return err
}
