package view

import (
	"context"
	"maps"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// ManagedBranch reports whether cleanup may delete the branch without --all.
func (v *View) ManagedBranch(ctx context.Context, name string) bool {
	return v.hasPrefix(name) || v.OurBranch(ctx, name) != nil
}

// OurBranch returns the record of a branch that we created, or nil. It also returns nil
// if the branch was since deleted and made again by hand.
func (v *View) OurBranch(ctx context.Context, name string) *state.Branch {
	stored, created := v.Ledger.Branches[name]
	if !created && name != "" {
		renamed, _ := v.RenamedBranches(ctx) // A branch that may be someone else's is kept.
		stored, created = renamed[name]
	}
	if !created {
		return nil
	}
	reflog, err := v.Workspace.Repo.Reflog(ctx, name)
	if err != nil {
		return nil // A branch that may be someone else's is kept.
	}
	if len(reflog) > 0 && stored.Fork != "" {
		if _, isCreation := reflog[0].CreatedFrom(); isCreation && reflog[0].OID != stored.Fork {
			return nil
		}
	}
	return &stored
}

// RenamedBranches returns the records of our branches that were renamed by hand, by their new names.
func (v *View) RenamedBranches(ctx context.Context) (map[string]state.Branch, error) {
	v.findRenamed.Do(func() { v.renamed, v.renamedErr = v.readRenamed(ctx) })
	return v.renamed, v.renamedErr
}

func (v *View) readRenamed(ctx context.Context) (map[string]state.Branch, error) {
	if len(v.Ledger.Branches) == 0 {
		return nil, nil
	}
	refs, err := v.Workspace.Repo.Refs(ctx, git.Heads)
	if err != nil {
		return nil, err
	}
	gone := maps.Clone(v.Ledger.Branches)
	maps.DeleteFunc(gone, func(name string, _ state.Branch) bool { return refs[git.Heads+name].OID != "" })
	renamed := map[string]state.Branch{}
	for ref := range refs {
		name := strings.TrimPrefix(ref, git.Heads)
		if _, known := v.Ledger.Branches[name]; known || len(gone) == 0 {
			continue
		}
		reflog, err := v.Workspace.Repo.Reflog(ctx, name)
		if err != nil {
			return nil, err
		}
		for _, former := range git.FormerNames(reflog) {
			if stored, ours := gone[former]; ours {
				renamed[name] = stored
				break
			}
		}
	}
	return renamed, nil
}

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
