package app

import (
	"context"

	"github.com/activework/activework/internal/branch/publish"
	"github.com/activework/activework/internal/branch/syncing"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/work/runner"
)

type (
	// SyncRequest says what Sync brings up to date.
	SyncRequest = syncing.Request
	// ProposeRequest describes a pull request.
	ProposeRequest = publish.ProposeRequest
	// FinishRequest says which pull request Finish merges, and how.
	FinishRequest = publish.FinishRequest
)

// Sync brings worktrees up to date with their remote, their parent and trunk.
func (s *Session) Sync(ctx context.Context, req SyncRequest) (*api.Sync, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	results, err := syncing.Sync(ctx, w, req)
	if len(results) == 0 {
		return nil, err
	}
	refreshSharedOrWarn(ctx, w, req.DryRun)
	return api.NewSync(results, req.DryRun), err
}

// Propose pushes a branch, and opens or updates its pull request.
func (s *Session) Propose(ctx context.Context, req ProposeRequest) (*api.Proposed, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	done, err := publish.Propose(ctx, w, req, func(ctx context.Context, v *view.View, branch string) error {
		if err := runner.CheckTaskCommits(ctx, v, branch); err != nil || req.DryRun {
			return err
		}
		return runner.RunSkippedHooks(ctx, w, branch)
	})
	if len(done) == 0 {
		return nil, err
	}
	refreshSharedOrWarn(ctx, w, req.DryRun)
	return api.NewProposed(done, req), err
}

// Finish merges a branch's pull request, and removes the branch and its worktree.
func (s *Session) Finish(ctx context.Context, req FinishRequest) (*api.Finished, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	req.Check = func(branch string) error { return runner.CheckNoNotes(ctx, w, branch) }
	done, err := publish.Finish(ctx, w, req)
	if done == nil {
		return nil, err
	}
	sendUnlessDry(ctx, w, req.DryRun)
	return s.front.Finished(done, req.DryRun), err
}
