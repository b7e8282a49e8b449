package txn

import (
	"context"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/snapshot"
)

// Relink makes a worktree's registration and its folder, which is at path now,
// point at each other.
func (tx *Tx) Relink(ctx context.Context, tree *snapshot.Tree, path string) error {
	from := rescue.Place{Path: tree.Path, Admin: tree.Admin}
	if oldAdmin, err := git.ReadGitFile(path); err == nil {
		from.Admin = oldAdmin
	}
	if err := git.Relink(tree.Admin, tree.Admin, path); err != nil {
		return err
	}
	for _, claim := range tree.Claims {
		claim.Path = path
		tx.RewriteClaim(claim)
	}
	if err := tx.w.Repo.Exclude(path); err != nil {
		return err
	}
	return rescue.RepointModules(ctx, tx.w.Repo, from, rescue.Place{Path: path, Admin: tree.Admin})
}
