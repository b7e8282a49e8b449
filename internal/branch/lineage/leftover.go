package lineage

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// Leftover is the local work that belongs on top of a remote branch which someone has rewritten.
type Leftover struct {
	// Commits are the local commits. A commit is left out if it is only a rebased copy of a commit that the remote
	// branch has in a newer form.
	Commits []git.Commit
	// OnlyAddedCommits is set if the local branch has only added Commits, and has not dropped or amended anything.
	OnlyAddedCommits bool
}

// AfterRewrite picks the local commits to keep, when the remote branch may have been rewritten.
func (f *Family) AfterRewrite(ctx context.Context, rewrite Rewrite, own []git.Commit) (Leftover, error) {
	if len(rewrite.gone) == 0 || slices.ContainsFunc(own, git.Commit.IsMerge) {
		return Leftover{Commits: own}, nil
	}
	before, err := f.readBranchLog(ctx, rewrite.pushed.Branch)
	if err != nil {
		return Leftover{}, err
	}
	overwritten, err := f.overwritten(ctx, rewrite, before)
	if err != nil {
		return Leftover{}, err
	}
	seen, err := f.repo.Log(ctx, rewrite.tips, f.TrunkTips())
	if err != nil {
		return Leftover{}, err
	}
	prints, err := f.repo.Fingerprints(ctx, slices.Concat(seen, own))
	if err != nil {
		return Leftover{}, err
	}

	untouched := before.onlyAddedSince(rewrite.tips)
	rest := slices.DeleteFunc(slices.Clone(own), func(commit git.Commit) bool {
		isCopy := hasCopyOf(seen, commit, prints) || untouched && hasVersionOf(seen, commit)
		return isCopy && !hasVersionOf(rewrite.dropped, commit) && !hasVersionOf(overwritten, commit)
	})
	if !untouched {
		untouched, err = f.hasCopiesOf(ctx, f.Tip(rewrite.pushed.Branch), rewrite.tips[0])
	}
	return Leftover{Commits: rest, OnlyAddedCommits: untouched && len(overwritten) == 0}, err
}

// overwritten returns the commits that this clone pushed, and that the remote now has in an older version. That
// happens after a forced push from a clone that was out of date.
func (f *Family) overwritten(ctx context.Context, rewrite Rewrite, before branchLog) ([]git.Commit, error) {
	lastPushed := rewrite.tips[0]
	pushedAt := slices.IndexFunc(before.moves, func(entry git.LogEntry) bool { return entry.OID == lastPushed })
	if !rewrite.Alters() || pushedAt < 1 {
		return nil, nil
	}
	earlier, err := f.repo.ExistingCommits(ctx, commitsOf(before.moves[:pushedAt]))
	if err != nil {
		return nil, err
	}
	outdated, err := f.repo.Log(ctx, earlier, append(f.TrunkTips(), lastPushed))
	if err != nil {
		return nil, err
	}
	compared := slices.Clone(outdated)
	for _, altered := range rewrite.altered {
		compared = append(compared, altered.now)
	}
	prints, err := f.repo.Fingerprints(ctx, compared)
	var found []git.Commit
	for _, altered := range rewrite.altered {
		if altered.tip == lastPushed && hasCopyOf(outdated, altered.now, prints) {
			found = append(found, altered.Commit)
		}
	}
	return found, err
}

// hasCopiesOf reports whether tip has every commit that other adds to trunk, as it is or merely rebased.
func (f *Family) hasCopiesOf(ctx context.Context, tip, other string) (bool, error) {
	ours, err := f.repo.Picks(ctx, tip, append(f.TrunkTips(), other)...)
	if err != nil {
		return false, err
	}
	theirs, err := f.repo.Picks(ctx, other, append(f.TrunkTips(), tip)...)
	if err != nil {
		return false, err
	}
	prints, err := f.repo.Fingerprints(ctx, slices.Concat(ours, theirs))
	return !slices.ContainsFunc(theirs, func(commit git.Commit) bool { return !hasCopyOf(ours, commit, prints) }), err
}

// hasCopyOf reports whether one of the others has the same author, message and change as commit.
func hasCopyOf(others []git.Commit, commit git.Commit, prints map[string]git.Fingerprint) bool {
	return slices.ContainsFunc(others, func(other git.Commit) bool {
		return other.Identity == commit.Identity && prints[other.OID] == prints[commit.OID]
	})
}
