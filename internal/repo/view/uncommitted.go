package view

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/git"
)

// Uncommitted lists the changed and untracked files in a checkout, which may be nil.
// The main checkout's claims file is nobody's work, and is left out.
func (v *View) Uncommitted(ctx context.Context, tree *Tree) ([]string, error) {
	if tree == nil || v.FolderIsGone(tree) {
		return nil, nil
	}
	if err := v.CheckUsable(tree); err != nil {
		return nil, err
	}
	status, err := v.Workspace.Repo.Pinned(tree.Admin, tree.Path).Status(ctx, git.StatusOptions{Submodules: "none"})
	if err != nil {
		return nil, fmt.Errorf("look for uncommitted work in %s: %w", v.NameOf(tree), err)
	}
	return slices.DeleteFunc(status.Paths(), func(path string) bool { return tree.Main && slices.Contains(claimfile.FileNames, path) }), nil
}
