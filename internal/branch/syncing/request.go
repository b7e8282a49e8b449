package syncing

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
)

// Request says what to bring up to date, and how.
type Request struct {
	Names []string
	// All takes every worktree that nobody else is using, and trunk.
	All bool
	// Merge merges instead of rebasing.
	Merge bool
	// Onto is the revision that becomes the named branches' parent, or "".
	Onto string
	// Keep and ParentCommits answer the two questions that sync does not answer by itself.
	Keep          Side
	ParentCommits Fate
	// Resolve leaves a conflict to be resolved by hand.
	Resolve bool
	// Force syncs a named worktree that someone else is using, and rescues files that are in the way.
	Force  bool
	DryRun bool
}

// Side is whose version wins if a branch and its remote branch cannot both be kept. "" means that nobody has said.
type Side string

// The sides. Theirs also leaves out every commit that someone has taken off the remote.
const (
	Ours   Side = "ours"
	Theirs Side = "theirs"
)

// Fate is what becomes of the commits that a parent has given up. "" means that nobody has said.
type Fate string

// The fates.
const (
	KeepCommits Fate = "keep"
	DropCommits Fate = "drop"
)

func (req Request) check() error {
	misuse := func(format string, args ...any) error {
		return problem.New(problem.Usage, problem.BadUsage, format, args...)
	}
	switch {
	case req.All && len(req.Names) > 0:
		return misuse("--all and a name contradict each other: give one")
	case req.All && req.Onto != "":
		return misuse("--onto takes the names of branches, not --all")
	case req.Resolve && (req.All || len(req.Names) > 1):
		return misuse("--resolve takes one worktree at a time")
	case !slices.Contains([]Side{"", Ours, Theirs}, req.Keep):
		return misuse("--keep must be ours or theirs, not %q", req.Keep)
	case !slices.Contains([]Fate{"", KeepCommits, DropCommits}, req.ParentCommits):
		return misuse("--parent-commits must be keep or drop, not %q", req.ParentCommits)
	}
	return nil
}

// checkout is a branch and its checkout. Tree is nil if the branch has none, and branch is "" on a detached HEAD.
type checkout struct {
	tree   *view.Tree
	branch string
}

func branchesOf(checkouts []checkout) []string {
	var branches []string
	for _, each := range checkouts {
		branches = append(branches, each.branch)
	}
	return branches
}

// choose finds what the request names, before anything is changed. The list may be empty.
func (req Request) choose(v *view.View, branches *trunk.Branches) ([]checkout, error) {
	var chosen []checkout
	if req.All {
		for _, tree := range view.Select(v.Trees, func(tree *view.Tree) bool { return !tree.Record().Scratch }) {
			chosen = append(chosen, checkout{tree: tree, branch: tree.Branch})
		}
		return chosen, nil
	}
	names := req.Names
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		found, err := findCheckout(v, branches, name)
		if err != nil {
			return nil, err
		}
		if found != (checkout{}) && !slices.Contains(chosen, found) {
			chosen = append(chosen, found)
		}
	}
	return chosen, nil
}

func findCheckout(v *view.View, branches *trunk.Branches, name string) (checkout, error) {
	target, err := v.Pick(name, "sync")
	switch {
	case err != nil:
		return checkout{}, err
	case target.Tree != nil:
		return checkout{tree: target.Tree, branch: target.Tree.Branch}, nil
	case target.Name == "" && v.Workspace.Husk == "":
		return checkout{}, nil
	}
	branch := v.BranchOf(target, branches)
	if branch == "" {
		return checkout{}, view.NotFound(target.Name)
	}
	tree, err := v.CheckoutOn(branch)
	return checkout{tree: tree, branch: branch}, err
}

// chooseParent obeys --onto.
func (r *run) chooseParent(ctx context.Context, wanted []checkout) error {
	if r.Onto == "" {
		return nil
	}
	commit, err := create.FindRevision(ctx, r.w, r.family.Branches, "--onto", r.Onto)
	if err == nil && !r.DryRun {
		err = create.RecordIfPull(ctx, r.w, r.Onto, commit)
	}
	if err != nil {
		return err
	}
	parent, err := r.family.ParentNamed(ctx, r.Onto, commit)
	if err != nil {
		return err
	}
	if parent.IsZero() {
		parent.Pin = state.Pin{Name: r.Onto, Commit: commit}
	}
	below := r.family.WithAncestors([]string{parent.BranchName()})
	if len(wanted) == 0 {
		return problem.New(problem.Usage, problem.BadUsage, "--onto needs the name of the branch to move")
	}
	for _, each := range wanted {
		switch {
		case slices.Contains(below, each.branch):
			return problem.New(problem.Usage, problem.BadBase, "--onto: %s cannot be its own parent, nor stand on a branch that stands on it", each.branch)
		case r.family.Protected(each.branch) || r.family.Record(each.branch).Review.Number != 0:
			return problem.New(problem.Usage, problem.BadUsage, "--onto: %s only follows its remote, so it has no parent", each.branch)
		}
		r.family.Choose(each.branch, parent)
	}
	return nil
}
