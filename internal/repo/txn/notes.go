package txn

import (
	"context"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/workspace"
)

// Note changes what we keep about a branch. Writers of git's configuration fail on each other, hence the lock.
func Note(ctx context.Context, w *workspace.Workspace, branch string, before, after lineage.Notes) error {
	changes := after.Changes(before)
	if len(changes) == 0 {
		return nil
	}
	return Locked(ctx, w, func(ctx context.Context) error { return w.Repo.SetBranchConfig(ctx, branch, changes) })
}
