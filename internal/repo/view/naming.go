package view

import (
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// NameOf returns the most natural name that Find resolves to this very worktree.
func (v *View) NameOf(tree *Tree) string {
	if tree.Main {
		return v.nameOfMain()
	}
	candidates := []string{tree.Record().Name}
	if len(tree.Claims) > 0 {
		candidates = append(candidates, tree.Claims[0].ID)
	}
	candidates = append(candidates, filepath.Base(tree.Path), tree.Branch)
	for _, name := range candidates {
		if v.leadsTo(name, tree) {
			return name
		}
	}
	return tree.Path
}

func (v *View) leadsTo(name string, tree *Tree) bool {
	if claimed := v.claimsByID[name]; len(claimed) > 0 {
		return len(claimed) == 1 && claimed[0].Tree == tree
	}
	return name != "" && name[0] != '-' && slices.Equal(v.TreesNamed(name), []*Tree{tree})
}

func (v *View) nameOfMain() string {
	branch := v.Main.Branch
	claimed := v.claimsByID[branch]
	unused := len(claimed) == 0 && len(v.TreesNamed(branch)) == 0
	if branch != "" && (unused || len(claimed) > 0 && claimed[0].Tree == v.Main) {
		return branch
	}
	return v.Main.Path
}

// NameOfBranch returns a name that Find resolves to this very branch. That is the branch's
// short name, or its full ref if the short name stands for another worktree or claim.
func (v *View) NameOfBranch(branch string) string {
	otherTree := func(tree *Tree) bool { return tree.WorkBranch() != branch }
	otherClaim := func(claim *Claim) bool {
		if claim.Tree != nil {
			return otherTree(claim.Tree)
		}
		return claim.Branch != "" && claim.Branch != branch
	}
	isPath := v.treeAt[disk.Abs(v.Workspace.Dir, branch)] != nil && len(v.treesNamed[branch]) == 0
	if isPath || slices.ContainsFunc(v.claimsByID[branch], otherClaim) || slices.ContainsFunc(v.TreesNamed(branch), otherTree) {
		return git.Heads + branch
	}
	return branch
}

// WorkOn suggests the command that gives a worktree for exactly this branch.
func (v *View) WorkOn(label, branch string, branches *trunk.Branches) problem.Hint {
	w := v.Workspace
	target := v.TargetOfBranch(branch)
	if target.Tree != nil && workspace.CheckName(target.Name) != nil {
		return problem.RunOn(label, "claim", target.Name)
	}
	prefixed := w.BranchFor(branch)
	shadowed := target.Tree == nil && prefixed != branch && branches.Tip(prefixed) != ""
	if shadowed || workspace.CheckName(target.Name) != nil {
		return problem.Shell(label, "git", "worktree", "add", w.PathFor(branch+"-2"), branch)
	}
	return problem.RunOn(label, "worktree", target.Name)
}

// Names lists what a NAME argument may be: worktrees and claims.
func (v *View) Names() []string {
	var names []string
	for _, tree := range v.Trees {
		names = append(names, v.NameOf(tree))
	}
	for _, claim := range v.Claims {
		names = append(names, claim.ID)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
