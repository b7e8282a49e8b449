package view

import (
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// Target is what a name stands for: a worktree, claims, both or neither.
// A name is resolved once, and the target is what is passed on.
type Target struct {
	// Name is what to call it. It is "" if there was nothing to pick.
	Name   string
	Tree   *Tree
	Claims []*Claim
	// branch is set if the target is exactly this branch, which has no worktree.
	branch string
}

// Found reports whether the target is a worktree or a claim.
func (t Target) Found() bool { return t.Tree != nil || len(t.Claims) > 0 }

// TargetOf returns the target that is this worktree.
func (v *View) TargetOf(tree *Tree) Target {
	return Target{Name: v.NameOf(tree), Tree: tree, Claims: tree.Claims}
}

// TargetOfBranch returns the linked worktree that has exactly this branch, or else the
// branch alone. It ignores any folder or claim that has the same name as the branch.
func (v *View) TargetOfBranch(branch string) Target {
	for _, tree := range v.treesNamed[branch] {
		if tree.WorkBranch() == branch {
			return v.TargetOf(tree)
		}
	}
	return Target{Name: v.NameOfBranch(branch), Claims: v.ClaimsWithoutWorktreeOn(branch), branch: branch}
}

// ClaimsWithoutWorktreeOn returns the claims that stand for a branch: those that name it and have no worktree.
func (v *View) ClaimsWithoutWorktreeOn(branch string) []*Claim {
	return Select(v.ClaimsOnBranch(branch), func(claim *Claim) bool { return claim.Tree == nil })
}

// BranchOf returns the branch of the target's worktree, or else the local branch with the
// target's name. It is "" if there is no such branch.
func (v *View) BranchOf(target Target, branches *trunk.Branches) string {
	if target.Tree != nil {
		return target.Tree.WorkBranch()
	}
	candidates := []string{target.Name, v.Workspace.BranchFor(target.Name)}
	switch {
	case target.Name == "":
		return ""
	case target.branch != "":
		candidates = []string{target.branch}
	case len(target.Claims) > 0 && target.Claims[0].Branch != "":
		candidates = []string{target.Claims[0].Branch}
	}
	for _, name := range candidates {
		if branches.Tip(name) != "" {
			return name
		}
	}
	return ""
}

// Find matches a claim id, branch, directory name or path, whole. A full ref
// name is always that branch. The command is the one to suggest if the name is ambiguous.
func (v *View) Find(name, command string) (Target, error) {
	if branch, isRef := strings.CutPrefix(name, git.Heads); isRef && branch != "" && len(v.claimsByID[name]) == 0 {
		return v.TargetOfBranch(branch), nil
	}
	target, err := v.FindByName(name, command)
	if err != nil || target.Found() {
		return target, err
	}
	path := disk.Real(disk.Abs(v.Workspace.Dir, name))
	if tree := v.treeAt[path]; tree != nil {
		return v.TargetOf(tree), nil
	}
	if here := v.Here(); here != nil && name == "." {
		return v.TargetOf(here), nil
	}
	if v.Main != nil && (name == v.Main.Branch || path == v.Main.Path) {
		return v.TargetOf(v.Main), nil
	}
	return Target{Name: name, Claims: v.ClaimsWithoutWorktreeOn(name)}, nil
}

// FindByName matches a claim id, or a linked worktree's branch or directory name.
func (v *View) FindByName(name, command string) (Target, error) {
	if claimed := v.claimsByID[name]; len(claimed) > 0 {
		return Target{Name: name, Tree: claimed[0].Tree, Claims: claimed}, nil
	}
	trees := v.TreesNamed(name)
	switch len(trees) {
	case 0:
		return Target{Name: name}, nil
	case 1:
		return v.TargetOf(trees[0]), nil
	}
	doubt := problem.New(problem.Usage, problem.Ambiguous, "%q matches %d worktrees: name one by its path", name, len(trees))
	for _, tree := range trees {
		doubt.Hint(problem.RunOn("", command, tree.Path))
	}
	return Target{}, doubt
}

// TreesNamed returns the linked worktrees with this branch or directory name,
// or else the one that was created under this name.
func (v *View) TreesNamed(name string) []*Tree {
	if trees := v.treesNamed[name]; len(trees) > 0 {
		return trees
	}
	for _, tree := range v.treesNamed[filepath.Base(v.Workspace.PathFor(name))] {
		if tree.Record().Name == name {
			return []*Tree{tree}
		}
	}
	return v.treesNamed[v.Workspace.BranchFor(name)]
}

// NotFound is the error for a name that stands for no worktree.
func NotFound(name string) error {
	list := problem.Run("list them", "status")
	if name == "" {
		return problem.New(problem.Usage, problem.NotFound, "there is no worktree to pick: name one").Hint(list)
	}
	return problem.New(problem.Failed, problem.NotFound, "there is no worktree named %q", name).Hint(list)
}
