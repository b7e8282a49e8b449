package app

import (
	"cmp"
	"context"

	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/setup"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/scratch"
)

type (
	// WorktreeRequest describes a worktree and its claim.
	WorktreeRequest = create.Request
	// ClaimRequest describes a claim.
	ClaimRequest = claim.Request
	// ReleaseRequest adjusts a release.
	ReleaseRequest = claim.ReleaseRequest
)

// Worktree creates a worktree and its branch, and claims it.
func (s *Session) Worktree(ctx context.Context, req WorktreeRequest) (*api.Worktree, error) {
	created, err := s.createWorktree(ctx, req)
	if created == nil {
		return nil, err
	}
	return api.NewWorktree(created, s.repository.Owner), err
}

func (s *Session) createWorktree(ctx context.Context, req WorktreeRequest) (*create.Created, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	req.FindSetUp = setup.UncommittedFiles
	created, err := createOrUpdate(ctx, w, req)
	sendAfterClaim(ctx, w, req.Claim, err)
	return created, err
}

func createOrUpdate(ctx context.Context, w *workspace.Workspace, req WorktreeRequest) (*create.Created, error) {
	if create.NamesPull(cmp.Or(req.Name, w.DefaultName)) {
		req.Name = cmp.Or(req.Name, w.DefaultName)
		return checkOutPullRequest(ctx, w, req)
	}
	if req.Trusted { // Vouching follows a first call, which has claimed the worktree.
		req.Claim.MayUpdateOwn = true
	}
	created, err := create.Create(ctx, w, req)
	if err != nil || !created.Existed {
		return created, err
	}
	if err := updateExisting(ctx, w, created, ""); err != nil {
		w.Log.Warn(err.Error(), problem.From(err).Hints...)
	}
	return created, create.SetUpIfVouched(ctx, w, created)
}

// Claim claims a worktree, or a name that has none. The name may be "".
func (s *Session) Claim(ctx context.Context, name string, req ClaimRequest) (*api.Claimed, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	claimed, err := claim.Claim(ctx, w, name, req)
	sendAfterClaim(ctx, w, req, err)
	if err != nil {
		return nil, err
	}
	return &api.Claimed{Claim: api.NewClaim(claimed)}, nil
}

// Release releases a claim, and leaves its worktree. The name may be "".
func (s *Session) Release(ctx context.Context, name string, req ReleaseRequest) (*api.Released, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	released, err := claim.Release(ctx, w, name, req, scratch.VerifyWork)
	if err != nil {
		return nil, err
	}
	share.Send(ctx, w)
	return &api.Released{Released: api.List(released.IDs), Worktree: released.Path, Name: released.Name}, nil
}
