package lineage

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Merging is the merge of a branch's pull request.
type Merging struct {
	Branch, Head string
	// Base is the remote's branch that it goes into.
	Base trunk.RemoteBranch
	// Allowed is a commit whose history the user has accepted, or "".
	Allowed string
}

// CheckMerging is CheckOutgoing for a pull request that is about to be merged. Since the push, someone may have
// dropped a commit, rewritten the parent, or changed the base.
func (f *Family) CheckMerging(ctx context.Context, m Merging) error {
	if err := f.NoticeDropped(ctx, m.Branch); err != nil {
		return err
	}
	there, err := f.repo.ExistingCommits(ctx, []string{m.Base.Tip, m.Allowed})
	if err != nil {
		return err
	}
	carried, err := f.repo.Picks(ctx, m.Head, there...)
	if err != nil {
		return err
	}
	name := f.view.NameOfBranch(m.Branch)
	allow := func(commits []git.Commit) problem.Hint {
		return problem.Again("or merge it all the same", "finish", name, AllowFlag(commits))
	}
	dropped, err := f.DroppedAmong(ctx, carried)
	if err != nil {
		return err
	}
	if len(dropped) > 0 {
		return problem.New(problem.Refused, problem.NotOurs, "Not merged: %s", DescribeDropped(m.Branch, dropped)).
			Hint(f.HintToLeaveOut(ctx, m.Branch, dropped), allow(CommitsOf(dropped)))
	}
	foreign, err := f.foreignChanges(ctx, m, carried)
	if err != nil || len(foreign) == 0 {
		return err
	}
	return problem.New(problem.Refused, problem.NotOurs, "Not merged: %s has %s besides its own that %s lacks: %s", m.Branch, text.Count(len(foreign), "commit"), m.Base, Describe(foreign)).
		Hint(problem.RunOn("leave that out", "sync", name, "--onto="+m.Base.String()), problem.RunOn("then", "pr", name), allow(foreign))
}

// foreignChanges returns the carried commits that are not the branch's own. A parent's commits do not count if the
// base has their changes in another form, as after a squash.
func (f *Family) foreignChanges(ctx context.Context, m Merging, carried []git.Commit) ([]git.Commit, error) {
	work, err := f.WorkOf(ctx, m.Branch, m.Head)
	if err != nil {
		return nil, err
	}
	harmless := work.Commits
	if work.Fork != "" {
		isHarmless := f.Record(m.Branch).Review.Number != 0 // The head of someone else's pull request is its fork.
		if !isHarmless {
			if isHarmless, err = f.losesNothing(ctx, work, m.Base.Tip); err != nil {
				return nil, err
			}
		}
		if isHarmless {
			if harmless, err = f.Graph.Beyond(ctx, m.Head); err != nil {
				return nil, err
			}
		}
	}
	isHarmless := idsOf(harmless)
	return slices.DeleteFunc(carried, func(commit git.Commit) bool { return isHarmless[commit.OID] }), nil
}

// CheckLocalTrunk refuses to build on a local trunk that has a dropped commit, which the next push of trunk would publish.
func (f *Family) CheckLocalTrunk(ctx context.Context, allowed string) error {
	if f.Tip(f.Trunk) == "" {
		return nil
	}
	dropped, err := f.DroppedBeyondTrunk(ctx, f.Tip(f.Trunk), allowed)
	if err != nil || len(dropped) == 0 {
		return err
	}
	return problem.New(problem.Refused, problem.NotOurs, "Not merged: %s", DescribeDropped(f.Trunk, dropped)).Hint(f.HintToMendTrunk(dropped))
}

// HintToMendTrunk suggests the command that takes dropped commits out of the local trunk.
func (f *Family) HintToMendTrunk(dropped []Dropped) problem.Hint {
	newest := text.ShortID(dropped[len(dropped)-1].OID)
	return problem.Shell("leave that out", "git", "-C", f.repo.Root, "rebase", "--onto", TrackingName(f.PushedTrunkRef()), newest, f.Trunk)
}
