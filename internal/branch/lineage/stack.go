package lineage

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// Ancestor is a branch that another branch is stacked on, directly or through others.
type Ancestor struct {
	Name string
	// Start is the commit that the ancestor was created from, or "". A later branch with the same
	// name has another.
	Start string
}

// ancestors lists the branches that a branch was stacked on, nearest first. They may no longer exist.
func (f *Family) ancestors(branch string) []Ancestor {
	notes := f.Notes[branch]
	if at := slices.IndexFunc(notes.Stack, func(below Ancestor) bool { return below.Name == notes.Parent }); at >= 0 {
		return notes.Stack[at:]
	}
	if notes.Parent != "" {
		return []Ancestor{{Name: notes.Parent}}
	}
	// The notes name no parent. Use the branch that this branch was created from, if that is a local branch other
	// than trunk. It may have been trunk at the time.
	if started := f.view.Ledger.Branches[branch]; started.Fork != "" && started.Base != f.Trunk && f.Tip(started.Base) != "" {
		return []Ancestor{{Name: started.Base}}
	}
	return nil
}

// nameNow returns what an ancestor is called today, or "" if it is gone.
func (f *Family) nameNow(ctx context.Context, ancestor Ancestor) string {
	exists := f.Tip(ancestor.Name) != "" || f.RemoteBranchOf(ancestor.Name).Tip != ""
	start := f.view.Ledger.Branches[ancestor.Name].Fork
	isNamesake := start != "" && ancestor.Start != "" && start != ancestor.Start
	if exists && !isNamesake {
		return ancestor.Name
	}
	for _, other := range f.Local() {
		if reflog, _ := f.repo.Reflog(ctx, other); slices.Contains(git.FormerNames(reflog), ancestor.Name) {
			return other
		}
	}
	return ""
}

// RecordedParent returns the branch that a branch was stacked on, which may no longer exist. It may be trunk, or "".
func (f *Family) RecordedParent(ctx context.Context, branch string) string {
	ancestors := f.ancestors(branch)
	if len(ancestors) == 0 {
		return ""
	}
	return cmp.Or(f.nameNow(ctx, ancestors[0]), ancestors[0].Name)
}

// HasLostParent reports whether a branch's recorded parent is gone, even if a new branch has the parent's name.
func (f *Family) HasLostParent(ctx context.Context, branch string) bool {
	ancestors := f.ancestors(branch)
	return len(ancestors) > 0 && f.nameNow(ctx, ancestors[0]) == ""
}

// Parent returns the nearest ancestor that has not landed yet, or "" if the branch is built directly on trunk.
func (f *Family) Parent(ctx context.Context, branch string) string {
	seen := []string{branch}
	for below := f.ancestors(branch); len(below) > 0; {
		parent := f.nameNow(ctx, below[0])
		below = below[1:]
		switch {
		case parent == "":
			continue
		case parent == f.Trunk || slices.Contains(seen, parent):
			return ""
		case f.Protected(parent) || !f.HasLanded(ctx, parent):
			return parent
		}
		seen = append(seen, parent)
		if itsOwn := f.ancestors(parent); len(itsOwn) > 0 {
			below = itsOwn
		}
	}
	return ""
}

// Parents lists a branch's Parent, the parent's Parent, and so on.
func (f *Family) Parents(ctx context.Context, branch string) []string {
	var parents []string
	for parent := f.Parent(ctx, branch); parent != "" && !slices.Contains(parents, parent); parent = f.Parent(ctx, parent) {
		parents = append(parents, parent)
	}
	return parents
}

// StackOn returns the notes with a new parent, which may be trunk. It copies the parent's own ancestors into the
// notes, because the parent's notes are lost when the parent is deleted.
func (f *Family) StackOn(notes Notes, parent string) Notes {
	notes.Parent = parent
	notes.Stack = nil
	if parent == f.Trunk {
		return notes
	}
	notes.Stack = []Ancestor{{Name: parent, Start: f.view.Ledger.Branches[parent].Fork}}
	for _, below := range f.ancestors(parent) {
		if below.Name == parent || below.Name == f.Trunk {
			break
		}
		notes.Stack = append(notes.Stack, below)
	}
	return notes
}
