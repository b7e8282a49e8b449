package snapshot

import (
	"context"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/state"
)

// ManagedBranch reports whether cleanup may delete the branch without --all.
func (s *Snapshot) ManagedBranch(ctx context.Context, name string) bool {
	return s.hasPrefix(name) || s.OurBranch(ctx, name) != nil
}

// OurBranch returns the record of a branch that we created, or nil. The record
// is void if the branch was since deleted and made again by hand.
func (s *Snapshot) OurBranch(ctx context.Context, name string) *state.Branch {
	stored, created := s.Ledger.Branches[name]
	if !created {
		return nil
	}
	reflog, err := s.Workspace.Repo.Reflog(ctx, name)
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

func (s *Snapshot) hasPrefix(branch string) bool {
	prefix := s.Workspace.Config.BranchPrefix
	return prefix != "" && strings.HasPrefix(branch, prefix)
}

// BranchUsers maps each branch that a worktree depends on to that worktree's path.
func (s *Snapshot) BranchUsers() (map[string]string, error) {
	var registry []git.Worktree
	for _, tree := range s.AllTrees() {
		registry = append(registry, tree.Worktree)
	}
	return git.BranchUsers(registry)
}

// CheckBranchFree refuses a branch that some worktree depends on.
func (s *Snapshot) CheckBranchFree(branch string) error {
	users, err := s.BranchUsers()
	if err != nil {
		return err
	}
	if path, used := users[branch]; used {
		return problem.New(problem.Refused, problem.CheckedOut, "The branch %s is checked out in %s", branch, path).
			Hint(problem.RunOn("claim it there", "claim", path))
	}
	return nil
}
