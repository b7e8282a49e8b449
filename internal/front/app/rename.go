package app

import (
	"context"

	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/worktree/rename"
)

// RenameRequest names a worktree, and the name that it gets.
type RenameRequest = rename.Request

// Rename renames a worktree, its branch and its claim.
func (s *Session) Rename(ctx context.Context, req RenameRequest) (*api.Renamed, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	renamed, err := rename.Rename(ctx, w, req)
	if err != nil {
		sendAfterClaim(ctx, w, ClaimRequest{}, err)
		return nil, err
	}
	share.Send(ctx, w)
	location := api.Location{Name: renamed.Name, Path: renamed.Path, Branch: renamed.Branch}
	return &api.Renamed{Location: location, Details: renamed}, nil
}
