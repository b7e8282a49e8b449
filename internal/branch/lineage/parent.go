package lineage

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
)

// Footing returns what a branch is built on, with the parent that was set last: by this command, in git's
// configuration, as the base of the pull request, or in the record.
func (f *Family) Footing(branch string) state.Footing {
	footing := f.Record(branch).Footing
	baseBefore := footing.PullBase
	if pull := f.Pulls().Pulls[branch]; pull.Number != 0 && pull.IsOpen() {
		footing.PullBase = pull.Base
	}

	chosen, isChosen := f.chosen[branch]
	configured := f.Settings[branch].Get(state.ParentKey)
	if !isChosen && configured != "" && configured != f.nameOfParent(footing.Parent) {
		chosen, isChosen = f.ParentBranch(configured), true
	}
	// The forge may not have been asked yet when a person chose the parent.
	isOlderThanChoice := baseBefore == "" && footing.Retarget
	switch {
	case isChosen:
		footing.Parent = chosen
		footing.Retarget = f.remoteTipOf(branch) != ""
	case footing.PullBase == baseBefore || isOlderThanChoice || footing.Parent.Pin != state.Pin{}:
	case f.localNameOf(footing.PullBase) != f.presentName(footing.Parent):
		footing.Parent = f.ParentBranch(f.localNameOf(footing.PullBase))
	}
	return footing
}

// nameOfParent returns a parent's name as it was recorded, or "" if it is no branch.
func (f *Family) nameOfParent(parent state.Parent) string {
	if parent.Trunk {
		return f.Trunk
	}
	return parent.BranchName()
}

// presentName is nameOfParent after any rename.
func (f *Family) presentName(parent state.Parent) string {
	if len(parent.Branches) == 0 {
		return f.nameOfParent(parent)
	}
	return cmp.Or(f.nameNow(parent.Branches[0]), parent.BranchName())
}

// IsSameParent reports whether two parents are the same branch or tag, after any rename.
func (f *Family) IsSameParent(a, b state.Parent) bool {
	return f.presentName(a) == f.presentName(b) && a.Pin == b.Pin && a.Pushed == b.Pushed
}

// localNameOf returns what a branch of the remote is called here.
func (f *Family) localNameOf(onRemote string) string {
	if onRemote == f.RemoteTrunk() {
		return f.Trunk
	}
	if f.Tip(onRemote) != "" {
		return onRemote
	}
	for name, settings := range f.Settings {
		if settings.Get("merge") == git.Heads+onRemote && f.Tip(name) != "" && f.RemoteBranchOf(name).Branch == onRemote {
			return name
		}
	}
	return onRemote
}

// Choose gives a branch another parent, for the rest of this command.
func (f *Family) Choose(branch string, parent state.Parent) { f.chosen[branch] = parent }

// ParentBranch describes a branch, which may be trunk, as the parent of another.
func (f *Family) ParentBranch(name string) state.Parent {
	if name == f.Trunk {
		return state.Parent{Trunk: true}
	}
	stored := f.Record(name)
	return state.Parent{Branches: append([]state.Ancestor{{Name: name, ID: stored.ID}}, stored.Footing.Parent.Branches...)}
}

// ParentNamed returns the parent that --base or --onto names: a local branch, a remote's branch, or a tag.
// Commit is what the name resolves to. The result is zero for any other revision.
func (f *Family) ParentNamed(ctx context.Context, revision, commit string) (state.Parent, error) {
	if revision == "HEAD" || revision == "@" {
		revision, _ = f.view.Workspace.CallersGit().CurrentBranch(ctx) // A detached HEAD is no parent.
	}
	name := strings.TrimPrefix(revision, git.Heads)
	if f.Tip(name) != "" {
		return f.withWorkNoted(ctx, f.ParentBranch(name), commit)
	}
	tracking := git.Remotes + strings.TrimPrefix(revision, git.Remotes)
	if ref := f.Refs[tracking]; ref.OID == commit && commit != "" {
		_, onRemote, _ := strings.Cut(strings.TrimPrefix(cmp.Or(ref.Target, tracking), git.Remotes), "/")
		parent := f.ParentBranch(f.localNameOf(onRemote))
		parent.Pushed = true
		return f.withWorkNoted(ctx, parent, commit)
	}
	if ref, _ := f.OnRemote(name); ref != "" && f.Refs[ref].OID == commit {
		return f.withWorkNoted(ctx, f.ParentBranch(f.localNameOf(name)), commit)
	}

	const tags = "refs/tags/"
	tag := strings.TrimPrefix(strings.TrimPrefix(revision, "refs/"), "tags/")
	found, err := f.repo.Refs(ctx, tags+tag)
	if err != nil || found[tags+tag].OID == "" {
		return state.Parent{}, err
	}
	return state.Parent{Pin: state.Pin{Name: tag, Commit: commit}}, nil
}

// withWorkNoted records whether a parent branch, whose commit is given, has commits that trunk lacks.
func (f *Family) withWorkNoted(ctx context.Context, parent state.Parent, commit string) (state.Parent, error) {
	if len(parent.Branches) == 0 {
		return parent, nil
	}
	work, err := f.Graph.Beyond(ctx, commit)
	parent.Branches = slices.Clone(parent.Branches)
	parent.Branches[0].HadWork = parent.Branches[0].HadWork || len(work) > 0
	return parent, err
}

// ancestors lists the branches that a branch was stacked on, nearest first. They may no longer exist.
func (f *Family) ancestors(branch string) []state.Ancestor {
	parent := f.Footing(branch).Parent
	if below := f.UpstreamBelow(branch); parent.IsZero() && below.Branch != "" {
		return []state.Ancestor{{Name: f.localNameOf(below.Branch)}}
	}
	return parent.Branches
}

// WithAncestors returns some branches, and each ancestor of theirs that still exists.
func (f *Family) WithAncestors(branches []string) []string {
	listed := map[string]bool{"": true}
	var all []string
	for queue := slices.Clone(branches); len(queue) > 0; queue = queue[1:] {
		if listed[queue[0]] {
			continue
		}
		listed[queue[0]] = true
		all = append(all, queue[0])
		for _, ancestor := range f.ancestors(queue[0]) {
			queue = append(queue, f.nameNow(ancestor))
		}
	}
	return all
}

// CheckRecords returns an error if the record of a branch, or of one of its ancestors, cannot be read.
func (f *Family) CheckRecords(branches ...string) error {
	for _, name := range f.WithAncestors(branches) {
		if err := f.CheckRecord(name); err != nil {
			return err
		}
	}
	return nil
}

// nameNow returns what an ancestor is called today, or "" if it is gone. A later branch of its name is not the ancestor.
func (f *Family) nameNow(ancestor state.Ancestor) string {
	if renamed := f.NameOf(ancestor.ID); renamed != "" {
		return renamed
	}
	isOnRemote := f.remoteTipOf(ancestor.Name) != ""
	hadNoRecord := ancestor.ID == ""
	wasStartedAnew := f.Record(ancestor.Name).Fork != ""
	if hadNoRecord && (f.Tip(ancestor.Name) != "" || isOnRemote) || isOnRemote && !wasStartedAnew {
		return ancestor.Name
	}
	return ""
}

// RecordedParent returns the branch that a branch was stacked on, or "". Unlike Parent, it does not skip a branch that has landed or is gone.
func (f *Family) RecordedParent(branch string) string {
	return f.presentName(state.Parent{Branches: f.ancestors(branch)})
}

// HasLostParent reports whether a branch's recorded parent is gone, even if a new branch has the parent's name.
func (f *Family) HasLostParent(branch string) bool {
	ancestors := f.ancestors(branch)
	return len(ancestors) > 0 && f.nameNow(ancestors[0]) == ""
}

// Parent returns the nearest ancestor that has not landed yet, or "" if the branch is built on trunk or a tag.
func (f *Family) Parent(ctx context.Context, branch string) string {
	return f.nearestAncestor(ctx, branch).Name
}

func (f *Family) nearestAncestor(ctx context.Context, branch string) state.Ancestor {
	passed := []string{branch}
	for below := f.ancestors(branch); len(below) > 0; {
		ancestor := below[0]
		below = below[1:]
		ancestor.Name = f.nameNow(ancestor)
		switch {
		case ancestor.Name == "":
			continue
		case ancestor.Name == f.Trunk || slices.Contains(passed, ancestor.Name):
			return state.Ancestor{}
		case !f.hasEnded(ctx, ancestor, branch):
			return ancestor
		}
		passed = append(passed, ancestor.Name)
		if !f.Footing(ancestor.Name).Parent.IsZero() {
			below = f.ancestors(ancestor.Name)
		}
	}
	return state.Ancestor{}
}

// hasEnded reports whether an ancestor has landed, and so hands a child on to its own parent.
func (f *Family) hasEnded(ctx context.Context, ancestor state.Ancestor, child string) bool {
	if f.Protected(ancestor.Name) {
		return false
	}
	verdict := f.Verdict(ctx, ancestor.Name)
	startedHere := f.Record(ancestor.Name).Fork != ""
	if startedHere || verdict.Ahead > 0 || f.Pulls().Pulls[ancestor.Name].State == forge.Merged {
		return verdict.State == landed.Landed
	}
	// Trunk's history has all of someone else's branch. That is also true of a release branch that was just cut
	// or merged back, and such a branch goes on.
	pull := f.Pulls().Pulls[child]
	isBaseOfPull := pull.Number != 0 && pull.IsOpen() && f.localNameOf(pull.Base) == ancestor.Name
	return verdict.OnTrunk() && ancestor.HadWork && !isBaseOfPull
}

// Parents lists a branch's Parent, the parent's Parent, and so on.
func (f *Family) Parents(ctx context.Context, branch string) []string {
	var parents []string
	for parent := f.Parent(ctx, branch); parent != "" && parent != branch && !slices.Contains(parents, parent); parent = f.Parent(ctx, parent) {
		parents = append(parents, parent)
	}
	return parents
}

// IsPartOfStack reports whether a parent is a local branch with a recorded parent of its own. Any other
// parent may be a release branch, which no command about its child may rebase or propose.
func (f *Family) IsPartOfStack(parent string) bool {
	isRecorded := !f.Record(parent).Footing.Parent.IsZero() || f.Settings[parent].Get(state.ParentKey) != ""
	return f.Tip(parent) != "" && !f.Protected(parent) && isRecorded
}
