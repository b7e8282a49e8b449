package cli

import (
	"slices"

	"github.com/activework/activework/internal/front/api"
)

// stackNode is a worktree's place in the drawing of a stack.
type stackNode struct {
	api.WorktreeStatus
	// lines is the drawing to the left of its name.
	lines string
	// isUnderParent is set if it is drawn below its parent, and not below a further ancestor or nothing.
	isUnderParent bool
}

// asTree puts each worktree below its nearest ancestor that has a worktree. Otherwise the order stays.
func asTree(worktrees []api.WorktreeStatus) []stackNode {
	hasWorktree := map[string]bool{}
	for _, worktree := range worktrees {
		hasWorktree[worktree.Branch] = true
	}
	var roots []stackNode
	children := map[string][]stackNode{}
	for _, worktree := range worktrees {
		at := slices.IndexFunc(worktree.Ancestors, func(ancestor string) bool { return hasWorktree[ancestor] })
		if at < 0 {
			roots = append(roots, stackNode{WorktreeStatus: worktree})
			continue
		}
		above := worktree.Ancestors[at]
		children[above] = append(children[above], stackNode{WorktreeStatus: worktree, isUnderParent: at == 0})
	}

	var drawn []stackNode
	var draw func(node stackNode, indent string)
	draw = func(node stackNode, indent string) {
		drawn = append(drawn, node)
		below := children[node.Branch]
		delete(children, node.Branch)
		for i, child := range below {
			fork, stem := "├─ ", "│  "
			if i == len(below)-1 {
				fork, stem = "└─ ", "   "
			}
			child.lines = indent + fork
			draw(child, indent+stem)
		}
	}
	for _, root := range roots {
		draw(root, "")
	}
	for _, worktree := range worktrees { // Parents that were set by hand may form a circle, which has no root.
		for _, child := range children[worktree.Branch] {
			drawn = append(drawn, stackNode{WorktreeStatus: child.WorktreeStatus})
		}
	}
	return drawn
}
