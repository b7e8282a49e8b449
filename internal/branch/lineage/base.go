package lineage

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// Base is the commit that a branch should be built on now.
type Base struct {
	trunk.Point
	// Branch is the parent, or "" for trunk or a tag.
	Branch string
	// Parent is what the record should say. It is zero for a parent that only the branch's upstream implies.
	Parent state.Parent
	// LacksLocalTrunk is set if the base is the remote's trunk, and the local trunk has commits that it lacks.
	LacksLocalTrunk bool
}

// BaseOf returns what a branch should be built on now.
func (f *Family) BaseOf(ctx context.Context, branch string) (Base, error) {
	recorded := f.Footing(branch).Parent
	if pin := recorded.Pin; pin.Commit != "" {
		return Base{Point: trunk.Point{Name: pin.Name, Commit: pin.Commit}, Parent: recorded}, nil
	}
	ancestor := f.nearestAncestor(ctx, branch)
	if ancestor.Name == "" {
		return f.trunkAsBase(ctx, branch, recorded.Pushed && recorded.Trunk)
	}

	base := Base{Point: trunk.Point{Name: ancestor.Name}, Branch: ancestor.Name}
	onlyPushed := recorded.Pushed && ancestor.Name == f.presentName(recorded) && f.remoteTipOf(ancestor.Name) != ""
	var err error
	if onlyPushed {
		base.Name = strings.TrimPrefix(f.remoteRefOf(ancestor.Name), git.Remotes)
		base.Commit = f.remoteTipOf(ancestor.Name)
	} else if base.Commit, err = f.NewestTip(ctx, ancestor.Name); err != nil {
		return Base{}, err
	}
	if recorded.IsZero() {
		return base, nil
	}
	base.Parent = f.ParentBranch(ancestor.Name)
	base.Parent.Pushed = onlyPushed
	base.Parent.Branches[0].HadWork = ancestor.HadWork
	base.Parent, err = f.withWorkNoted(ctx, base.Parent, base.Commit)
	return base, err
}

// NewestTip returns a branch's commit. If the branch is merely behind its remote branch, it
// returns the remote branch's commit.
func (f *Family) NewestTip(ctx context.Context, branch string) (string, error) {
	local, pushed := f.Tip(branch), f.remoteTipOf(branch)
	if local == "" {
		return pushed, nil
	}
	if pushed == "" || local == pushed || f.movedFrom[branch] != "" {
		return local, nil
	}
	if behind, err := f.Contains(ctx, pushed, local); !behind || err != nil {
		return local, err
	}
	if f.Protected(branch) {
		return pushed, nil
	}
	standing, err := f.Standing(ctx, branch)
	if err != nil || !standing.HasMoved || standing.Ours.Rewrote() { // The local branch has dropped commits on purpose.
		return local, err
	}
	return pushed, nil
}

// trunkAsBase chooses between the local trunk and the remote's.
func (f *Family) trunkAsBase(ctx context.Context, branch string, onlyPushed bool) (Base, error) {
	base := Base{Parent: state.Parent{Trunk: true, Pushed: onlyPushed}}
	unpushed, err := f.UnpushedTrunk(ctx)
	if err != nil {
		return Base{}, err
	}
	if len(unpushed) == 0 {
		base.Point, err = f.NewestTrunk(ctx)
		base.Name = f.Trunk
		return base, err
	}
	if base.LacksLocalTrunk, err = f.mustUsePushedTrunk(ctx, branch, unpushed); err != nil {
		return Base{}, err
	}
	base.Point = trunk.Point{Name: f.Trunk, Commit: f.Tip(f.Trunk)}
	base.LacksLocalTrunk = base.LacksLocalTrunk || onlyPushed
	if base.LacksLocalTrunk {
		base.Point = f.pushedTrunkPoint()
	}
	return base, nil
}

// mustUsePushedTrunk reports whether the local trunk has a dropped commit, or lacks some of trunk that the branch has.
func (f *Family) mustUsePushedTrunk(ctx context.Context, branch string, unpushed []git.Commit) (bool, error) {
	if dropped, err := f.DroppedAmong(ctx, unpushed); len(dropped) > 0 || err != nil {
		return true, err
	}
	if f.localTrunkIsAhead(unpushed) || f.Tip(branch) == "" {
		return false, nil
	}
	lacking, err := f.TrunkCommitsBeyond(ctx, f.Tip(branch), f.Tip(f.Trunk))
	return len(lacking) > 0, err
}

func (f *Family) pushedTrunkPoint() trunk.Point {
	return trunk.Point{Name: strings.TrimPrefix(f.PushedTrunkRef(), git.Remotes), Commit: f.PushedTrunk()}
}

// NewestTrunk is Branches.Start, without a process of its own.
func (f *Family) NewestTrunk(ctx context.Context) (trunk.Point, error) {
	if len(f.TrunkTips()) < 2 {
		return f.Start(ctx)
	}
	unpushed, err := f.UnpushedTrunk(ctx)
	if len(unpushed) == 0 {
		return f.pushedTrunkPoint(), err
	}
	return trunk.Point{Name: f.Trunk, Commit: f.Tip(f.Trunk)}, err
}

// UnpushedTrunk lists the commits that the local trunk has and the remote's lacks. It is empty if the remote has no trunk.
func (f *Family) UnpushedTrunk(ctx context.Context) ([]git.Commit, error) {
	if len(f.TrunkTips()) < 2 {
		return nil, nil
	}
	return f.unpushed.get("", func() ([]git.Commit, error) { return f.repo.Picks(ctx, f.Tip(f.Trunk), f.PushedTrunk()) })
}

// TrunkHasDiverged reports whether the local trunk and the remote's each have commits that the other lacks.
func (f *Family) TrunkHasDiverged(ctx context.Context) (bool, error) {
	unpushed, err := f.UnpushedTrunk(ctx)
	return len(unpushed) > 0 && !f.localTrunkIsAhead(unpushed), err
}

// HintToPushTrunk returns the command that pushes trunk. If the remote would refuse that, the label says to pull first.
func (f *Family) HintToPushTrunk(ctx context.Context, label string) problem.Hint {
	if diverged, _ := f.TrunkHasDiverged(ctx); diverged { // After an error, the label stays as it is.
		label = f.Trunk + " has diverged: pull it, then"
	}
	return problem.Shell(label, "git", "push", f.Remote, f.Trunk+":"+f.RemoteTrunk()) // With both sides named, no push setting can redirect it.
}

func (f *Family) localTrunkIsAhead(unpushed []git.Commit) bool {
	return slices.ContainsFunc(unpushed, func(commit git.Commit) bool { return slices.Contains(commit.Parents, f.PushedTrunk()) })
}

// isAllOfTrunk reports whether a commit is trunk's tip, and contains both the local trunk and the remote's.
func (f *Family) isAllOfTrunk(ctx context.Context, commit string) (bool, error) {
	if !slices.Contains(f.TrunkTips(), commit) {
		return false, nil
	}
	newest, err := f.NewestTrunk(ctx)
	if err != nil || newest.Commit != commit {
		return false, err
	}
	diverged, err := f.TrunkHasDiverged(ctx)
	return !diverged, err
}

// Contains reports whether a commit is in the history of tip. A commit that git has pruned is in no history.
func (f *Family) Contains(ctx context.Context, tip, commit string) (bool, error) {
	lacking, err := f.Graph.Beyond(ctx, commit, tip)
	if _, isBeyondTrunk := f.Graph.Commit(commit); isBeyondTrunk || err != nil {
		return len(lacking) == 0 && err == nil, err
	}
	forks, err := f.Graph.ForksFromTrunk(ctx, tip)
	if slices.Contains(forks, commit) || err != nil {
		return err == nil, err
	}
	if isNewest, err := f.isAllOfTrunk(ctx, commit); isNewest || err != nil {
		return false, err
	}
	if existing, err := f.repo.ExistingCommits(ctx, []string{commit}); len(existing) == 0 || err != nil {
		return false, err
	}
	return f.repo.IsAncestor(ctx, commit, tip)
}

// TrunkCommitsBeyond lists the commits of trunk that tip has and other lacks.
func (f *Family) TrunkCommitsBeyond(ctx context.Context, tip, other string) ([]git.Commit, error) {
	forks, err := f.Graph.ForksFromTrunk(ctx, tip)
	if err != nil || len(forks) == 0 {
		return nil, err
	}
	commits, err := f.repo.Log(ctx, forks, []string{other})
	slices.Reverse(commits)
	return commits, err
}

// IsBehind reports whether a branch lacks its base's newest commit, or is still built on commits that its base lacks.
func (f *Family) IsBehind(ctx context.Context, branch string) (bool, error) {
	base, err := f.BaseOf(ctx, branch)
	if err != nil {
		return false, err
	}
	if current, err := f.Contains(ctx, f.Tip(branch), base.Commit); !current || err != nil {
		return err == nil, err
	}
	work, err := f.WorkOf(ctx, branch, f.Tip(branch))
	if err != nil || work.HasMerges() {
		return false, err
	}
	stale, err := f.Graph.Beyond(ctx, work.Fork, base.Commit)
	return len(stale) > 0, err
}

// IsPartOf reports whether a parent contains the whole branch, as after a merge into the
// parent. An error counts as no.
func (f *Family) IsPartOf(ctx context.Context, branch, parent string) bool {
	if parent == "" {
		return false
	}
	newest, _ := f.NewestTip(ctx, parent)
	isPart, _ := f.Contains(ctx, newest, f.Tip(branch))
	return isPart
}
