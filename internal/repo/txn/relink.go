package txn

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// Relink makes a worktree's registration and its folder, which is at path now,
// point at each other.
func (tx *Tx) Relink(ctx context.Context, tree *view.Tree, path string) error {
	from := rescue.Place{Path: tree.Path, Admin: tree.Admin}
	if oldAdmin, err := git.ReadGitFile(path); err == nil {
		from.Admin = oldAdmin
	}
	if err := tx.w.Repo.Relink(ctx, tree.Admin, tree.Admin, path); err != nil {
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

// ReplaceMissingFolder gives a worktree whose folder is gone a new folder at path.
// Aside is the temporary folder in which the files have been checked out.
func (tx *Tx) ReplaceMissingFolder(ctx context.Context, missing *view.Tree, aside, path string) error {
	tree := tx.Current(missing)
	if tree == nil || !tx.FolderIsGone(tree) {
		return guard.ErrChanged
	}
	if err := git.WriteGitFile(aside, tree.Admin); err != nil {
		return fmt.Errorf("link the new folder to its repository: %w", err)
	}
	// An empty folder stays, for a shell that may stand in it.
	clashes, err := disk.MergeFolders(aside, path)
	if err != nil {
		return fmt.Errorf("move the files to %s: %w", path, err)
	}
	if len(clashes) > 0 {
		return fmt.Errorf("something was written to %s meanwhile", text.FirstFew(clashes))
	}
	if err := tx.w.Repo.Relink(ctx, tree.Admin, tree.Admin, path); err != nil || path == tree.Path {
		return err
	}
	return tx.Relink(ctx, tree, path)
}
