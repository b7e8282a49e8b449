package view

import (
	"context"
	"strings"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

func (v *View) hasPrefix(branch string) bool {
	prefix := v.Workspace.Config.BranchPrefix
	return prefix != "" && strings.HasPrefix(branch, prefix)
}

// BranchUsers maps each branch that a worktree depends on to that worktree's path.
func (v *View) BranchUsers() (map[string]string, error) {
	var registry []git.Worktree
	for _, tree := range v.AllTrees() {
		registry = append(registry, tree.Worktree)
	}
	return git.BranchUsers(registry)
}

// CheckBranchFree refuses a branch that some worktree depends on.
func (v *View) CheckBranchFree(branch string) error {
	users, err := v.BranchUsers()
	if err != nil {
		return err
	}
	if path, used := users[branch]; used {
		return problem.New(problem.Refused, problem.CheckedOut, "The branch %s is checked out in %s", branch, path).
			Hint(problem.RunOn("claim it there", "claim", path))
	}
	return nil
}

// CheckoutOn returns the checkout that depends on a branch, or nil.
func (v *View) CheckoutOn(branch string) (*Tree, error) {
	users, err := v.BranchUsers()
	return v.CheckoutAt(users[branch]), err
}

// CheckoutToMove is CheckoutOn for a branch that is about to move. It refuses a checkout
// that is busy, broken, or in a paused rebase or merge.
func (v *View) CheckoutToMove(ctx context.Context, branch string) (*Tree, error) {
	tree, err := v.CheckoutOn(branch)
	if tree == nil || err != nil {
		return nil, err
	}
	if entry := v.UnfinishedAt(tree.Path); entry != nil {
		return nil, entry.UnfinishedError()
	}
	paused, err := v.Workspace.Repo.PausedOperation(ctx, tree.Admin)
	if err != nil {
		return nil, err
	}
	if paused != "" {
		return nil, problem.New(problem.Failed, problem.InProgress, "%s cannot move during the %s in %s: finish or abort it first", branch, paused, tree.Path)
	}
	return tree, v.CheckUsable(tree)
}
