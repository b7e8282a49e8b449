package cleanup

import (
	"context"
	"os"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/inspect"
)

// policy is what the sweep allows for a branch and its worktree.
func (s *sweep) policy(ctx context.Context, branch string) inspect.Policy {
	policy := inspect.Policy{Sweep: true, Lift: guard.Overrides{Work: s.Force}, Cause: "cleanup"}
	if s.Force {
		policy.Cause += " --force"
	}
	switch {
	case s.WorktreesOnly:
		policy.ForBranch = inspect.NeverDelete
	case s.Force && s.view.ManagedBranch(ctx, branch):
		policy.ForBranch = inspect.AlwaysDelete
	}
	return policy
}

func (s *sweep) planWorktrees(ctx context.Context) []*inspect.Removal {
	var removals []*inspect.Removal
	for _, tree := range s.view.Trees {
		branch := tree.WorkBranch()
		onTrunk := branch != "" && branch == s.branches.Trunk
		if (s.All || s.view.Managed(tree)) && !tree.Record().Scratch && !onTrunk {
			removals = append(removals, &inspect.Removal{Target: inspect.OfTree(s.view, tree), Policy: s.policy(ctx, branch)})
		}
	}
	return removals
}

// planBranches plans for the branches that have no worktree.
func (s *sweep) planBranches(ctx context.Context) ([]*inspect.Removal, error) {
	if s.WorktreesOnly {
		return nil, nil
	}
	users, err := s.view.BranchUsers()
	if err != nil {
		return nil, err
	}
	var removals []*inspect.Removal
	for _, branch := range s.branches.Local() {
		_, checkedOut := users[branch]
		deleted := slices.ContainsFunc(s.outcome.Deleted, func(earlier result.Deleted) bool { return earlier.Branch == branch })
		if checkedOut || deleted && s.DryRun || len(s.view.ClaimsOnBranch(branch)) > 0 || s.branches.Protected(branch) {
			continue
		}
		if s.All || s.view.ManagedBranch(ctx, branch) {
			removals = append(removals, &inspect.Removal{Target: inspect.OfBranch(branch), Policy: s.policy(ctx, branch)})
		}
	}
	return removals, nil
}

// outOfScope says why the sweep leaves a worktree alone although the guards
// might let it go. It is nil if the guards are to decide.
func (s *sweep) outOfScope(removal *inspect.Removal) *result.Kept {
	if removal.Tree == nil {
		return nil
	}
	reason, detail := s.reasonToLeave(removal)
	if reason == "" {
		return nil
	}
	hint := problem.RunOn("remove it", "worktree-remove", removal.Name)
	if removal.Contents != nil && guard.HoldsWork(removal.Contents) {
		hint.Args = []string{"--discard"}
	}
	return &result.Kept{Worktree: removal.Tree.Path, Branch: removal.Branch, Reason: reason, Detail: detail, Hints: []problem.Hint{hint}}
}

func (s *sweep) reasonToLeave(removal *inspect.Removal) (reason problem.Code, detail string) {
	tree, verdict := removal.Tree, removal.Verdict
	link, _ := s.view.Link(tree)
	switch {
	case len(tree.Claims) > 0 || link == git.Broken || tree.HasForeignLock():
		return "", "" // The guards have the better reason.
	case tree == s.view.Here() || processIsIn(tree.Path):
		return problem.InUse, "you are in it"
	case removal.Missing && !s.view.Managed(tree):
		return problem.Missing, "its folder is gone, or not mounted"
	case tree.CreatedByUs() || verdict.State == landed.Landed || removal.Missing:
		return "", ""
	case verdict.State == landed.New:
		return problem.NewBranch, "it was made by hand and has no commits yet"
	case s.view.Managed(tree):
		return "", ""
	case removal.Tip == "" || removal.Protected:
		return problem.Unlanded, "it was made by hand, and is detached or on a protected branch"
	}
	branch := removal.UnlandedBranch(s.view)
	return branch.Reason, "it was made by hand: " + branch.Detail
}

// processIsIn reports whether this process stands in dir, which with -C need not be where the caller works.
func processIsIn(dir string) bool {
	cwd, err := os.Getwd()
	return err == nil && disk.Within(dir, disk.RealWithCase(cwd))
}
