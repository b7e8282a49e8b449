package lineage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/trunk"
)

// Withdrawn is the commits of a branch, oldest first, that its remote's copy once had
// and that someone else has taken off. A push would publish them again.
type Withdrawn struct {
	Commits []git.Commit
	from    trunk.Copy
}

func (w Withdrawn) String() string {
	return fmt.Sprintf("someone has taken %s off %s/%s that %s still has, the newest being %s",
		text.Count(len(w.Commits), "commit"), w.from.Remote, w.from.Branch, w.from.Branch, text.Short(w.Commits[len(w.Commits)-1].OID))
}

// Withdrawn finds those commits, even if the branch or its copy has been rebased since.
func (f *Family) Withdrawn(ctx context.Context, branch string, pushed trunk.Copy) (Withdrawn, error) {
	found := Withdrawn{from: pushed}
	tip := f.Tip(branch)
	if pushed.Tip == "" || pushed.Tip == tip {
		return found, nil
	}
	gone, err := f.goneFrom(ctx, pushed)
	if err != nil || len(gone) == 0 {
		return found, err
	}
	own, err := f.ownBeyond(ctx, branch, pushed.Tip)
	if err != nil {
		return found, err
	}
	theirs, err := f.repo.Picks(ctx, pushed.Tip, append(f.TrunkTips(), tip)...)
	if err != nil {
		return found, err
	}
	copied, err := f.repo.Copied(ctx, pushed.Tip, tip)
	if err != nil {
		return found, err
	}
	missing := slices.DeleteFunc(own, func(commit git.Commit) bool {
		return commit.IsMerge() || copied[commit.OID] || hasVersionOf(theirs, commit) || !hasVersionOf(gone, commit)
	})
	if len(missing) == 0 {
		return found, nil
	}
	squashed, err := f.addsNothing(ctx, pushed.Tip, missing[len(missing)-1].OID)
	if !squashed {
		found.Commits = missing
	}
	return found, err
}

// goneFrom lists the commits that a remote's branch has lost since this clone last pushed it.
func (f *Family) goneFrom(ctx context.Context, pushed trunk.Copy) ([]git.Commit, error) {
	log, err := f.repo.TrackingLog(ctx, pushed.Remote, pushed.Branch)
	if err != nil {
		return nil, err
	}
	var tips []string
	for _, entry := range log {
		if entry.Message == git.PushReason {
			tips = nil
		}
		tips = append(tips, entry.OID)
	}
	if len(tips) < 2 {
		return nil, nil
	}
	if tips, err = f.repo.Existing(ctx, tips); err != nil {
		return nil, err
	}
	return f.repo.Log(ctx, tips, append(f.TrunkTips(), pushed.Tip))
}

// ownBeyond lists, oldest first, the commits of a branch that are not trunk's, its parent's, or in the history of another.
func (f *Family) ownBeyond(ctx context.Context, branch, other string) ([]git.Commit, error) {
	fork, err := f.Fork(ctx, f.repo, branch, f.Tip(branch), other)
	if err != nil {
		return nil, err
	}
	return f.repo.Picks(ctx, f.Tip(branch), append(f.TrunkTips(), other, cmp.Or(fork, other))...)
}

// hasVersionOf reports whether a commit is among some others, as it is or rebased.
func hasVersionOf(others []git.Commit, commit git.Commit) bool {
	return slices.ContainsFunc(others, func(other git.Commit) bool { return other.Identity == commit.Identity })
}
