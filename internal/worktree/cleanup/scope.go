package cleanup

import (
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
func (s *sweep) policy(branch string) inspect.Policy {
	policy := inspect.Policy{Sweep: true, Lift: guard.Overrides{Work: s.Force}, Cause: "cleanup"}
	if s.Force {
		policy.Cause += " --force"
	}
	switch {
	case s.WorktreesOnly:
		policy.ForBranch = inspect.NeverDelete
	case s.Force && s.branches.Managed(branch):
		policy.ForBranch = inspect.AlwaysDelete
	}
	return policy
}

func (s *sweep) planWorktrees() []*inspect.Removal {
	var removals []*inspect.Removal
	for _, tree := range s.view.Trees {
		branch := tree.WorkBranch()
		onTrunk := branch != "" && branch == s.branches.Trunk
		if (s.All || s.view.Managed(tree)) && !tree.Record().Scratch && !onTrunk {
			removals = append(removals, &inspect.Removal{Target: inspect.OfTree(s.view, tree), Policy: s.policy(branch)})
		}
	}
	return removals
}

// planBranches plans for the branches that have no worktree.
func (s *sweep) planBranches() ([]*inspect.Removal, error) {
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
		if s.All || s.branches.Managed(branch) {
			removals = append(removals, &inspect.Removal{Target: inspect.OfBranch(branch), Policy: s.policy(branch)})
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
	explainBranch := func() *result.Kept { return removal.ExplainUnlandedBranch(s.view) }
	reason, detail := s.scopeFactsOf(removal).reasonToLeave(explainBranch)
	if reason == "" {
		return nil
	}
	hint := problem.RunOn("remove it", "worktree-remove", removal.Name)
	if removal.Contents != nil && guard.HasWork(removal.Contents) {
		hint.Args = []string{"--discard"}
	}
	return &result.Kept{Worktree: removal.Tree.Path, Branch: removal.Branch, Reason: reason, Detail: detail, Hints: []problem.Hint{hint}}
}

// scopeFacts are what decides whether a sweep may consider a worktree at all.
type scopeFacts struct {
	// guarded is set if the worktree is claimed, broken or locked by someone else.
	guarded bool
	// callerInside is set if the caller works in the worktree.
	callerInside bool
	// missing is set if its folder is gone.
	missing bool
	// A worktree that we created is managed, and so are some that were made by hand.
	createdByUs, managed bool
	// hasOwnBranch is false for a detached HEAD and for a protected branch.
	hasOwnBranch bool
	branch       landed.State
}

func (s *sweep) scopeFactsOf(removal *inspect.Removal) scopeFacts {
	tree := removal.Tree
	link, _ := s.view.Link(tree)
	return scopeFacts{
		guarded:      len(tree.Claims) > 0 || link == git.Broken || tree.HasForeignLock(),
		callerInside: tree == s.view.Here() || processIsIn(tree.Path),
		missing:      removal.Missing,
		createdByUs:  tree.CreatedByUs(),
		managed:      s.view.Managed(tree),
		hasOwnBranch: removal.Tip != "" && !removal.Protected,
		branch:       removal.Verdict.State,
	}
}

// reasonToLeave says why the sweep leaves a worktree alone. The reason is "" if the guards are to decide.
// explainBranch is called if the reason is that the worktree's branch has not landed.
func (f scopeFacts) reasonToLeave(explainBranch func() *result.Kept) (reason problem.Code, detail string) {
	switch {
	case f.guarded:
		return "", "" // The guards will give a better reason.
	case f.callerInside:
		return problem.InUse, "you are in it"
	case f.missing && !f.managed:
		return problem.Missing, "its folder is gone, or not mounted"
	case f.createdByUs || f.branch == landed.Landed || f.missing:
		return "", ""
	case f.branch == landed.New:
		return problem.NewBranch, "it was made by hand and has no commits yet"
	case f.managed:
		return "", ""
	case !f.hasOwnBranch:
		return problem.Unlanded, "it was made by hand, and is detached or on a protected branch"
	}
	branch := explainBranch()
	return branch.Reason, "it was made by hand: " + branch.Detail
}

// processIsIn reports whether this process stands in dir, which with -C need not be where the caller works.
func processIsIn(dir string) bool {
	cwd, err := os.Getwd()
	return err == nil && disk.Within(dir, disk.RealWithCase(cwd))
}
