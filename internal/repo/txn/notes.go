package txn

import (
	"context"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/workspace"
)

// SaveNotes saves a branch's changed notes in git's configuration. It takes the repository's lock,
// because git fails if two processes write the configuration at once.
func SaveNotes(ctx context.Context, w *workspace.Workspace, branch string, before, after lineage.Notes) error {
	changes := after.Changes(before)
	if len(changes) == 0 {
		return nil
	}
	return Locked(ctx, w, func(ctx context.Context) error { return w.Repo.SetBranchConfig(ctx, branch, changes) })
}
