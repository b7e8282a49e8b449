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
func (s *View) Uncommitted(ctx context.Context, tree *Tree) ([]string, error) {
	if tree == nil || s.FolderIsGone(tree) {
		return nil, nil
	}
	if err := s.CheckUsable(tree); err != nil {
		return nil, err
	}
	status, err := s.Workspace.Repo.Pinned(tree.Admin, tree.Path).Status(ctx, git.StatusOptions{Submodules: "none"})
	if err != nil {
		return nil, fmt.Errorf("look for uncommitted work in %s: %w", s.NameOf(tree), err)
	}
	return slices.DeleteFunc(status.Paths(), func(path string) bool { return tree.Main && slices.Contains(claimfile.FileNames, path) }), nil
}
