package lineage

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/git"
)

// Purge is the commits that someone else has taken off the remote's trunk by a forced push.
type Purge struct {
	pushed trunk.RemoteBranch
	gone   []git.Commit
}

// PurgeOfTrunk compares the remote's trunk with its earlier states.
func (f *Family) PurgeOfTrunk(ctx context.Context) (Purge, error) {
	purge := Purge{pushed: trunk.RemoteBranch{Remote: f.Remote, Branch: f.RemoteTrunk(), Tip: f.PushedTrunk()}}
	tips, err := f.tipsSincePush(ctx, purge.pushed)
	if err != nil || len(tips) < 2 {
		return purge, err
	}
	purge.gone, err = f.repo.Log(ctx, tips, []string{purge.pushed.Tip})
	return purge, err
}

// ReplaceIfPurged returns the tip of the remote's trunk if commit was removed from that trunk.
// Otherwise it returns commit.
func (p Purge) ReplaceIfPurged(commit string) string {
	if hasCommit(p.gone, git.Commit{OID: commit}) {
		return p.pushed.Tip
	}
	return commit
}

// Purged finds the purged commits that a branch at tip still has, even if they were rebased. It leaves out a
// commit whose work trunk still has.
func (f *Family) Purged(ctx context.Context, purge Purge, branch, tip string) (Withdrawn, error) {
	found := Withdrawn{from: purge.pushed, branch: branch}
	if len(purge.gone) == 0 {
		return found, nil
	}
	beyond, err := f.repo.Picks(ctx, tip, purge.pushed.Tip)
	if err != nil {
		return found, err
	}
	kept := slices.DeleteFunc(beyond, func(commit git.Commit) bool { return commit.IsMerge() || !hasVersionOf(purge.gone, commit) })
	if len(kept) == 0 {
		return found, nil
	}
	if squashed, err := f.hasSquashOf(ctx, purge.pushed.Tip, newestOf(kept)); squashed || err != nil {
		return found, err
	}
	copied, err := f.repo.CherryPicked(ctx, purge.pushed.Tip, tip)
	if err != nil {
		return found, err
	}
	found.Commits = slices.DeleteFunc(kept, func(commit git.Commit) bool { return copied[commit.OID] })
	return found, nil
}
