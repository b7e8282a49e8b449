package lineage

import (
	"context"
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// staleCopies lists the commits on a remote that only repeat what the local branch had before
// someone edited its history by hand.
type staleCopies struct {
	// outdated are copies of local commits that have since been amended, squashed or dropped.
	outdated []git.Commit
	// unchanged are copies of commits that the branch still has. The list is empty unless some copy is outdated.
	unchanged []git.Commit
}

// staleCopiesIn finds the stale copies among a remote's commits, even if they were rebased.
func (f *Family) staleCopiesIn(ctx context.Context, theirs []git.Commit, tip string, before branchLog) (staleCopies, error) {
	lost, kept, err := f.editedAway(ctx, tip, before)
	if err != nil || len(lost) == 0 {
		return staleCopies{}, err
	}
	prints, err := f.repo.Fingerprints(ctx, slices.Concat(theirs, lost, kept))
	if err != nil {
		return staleCopies{}, err
	}
	var found staleCopies
	for _, commit := range theirs {
		switch {
		case commit.IsMerge(): // Its fingerprint does not show what it brings.
		case hasCopyOf(kept, commit, prints):
			found.unchanged = append(found.unchanged, commit)
		case hasCopyOf(lost, commit, prints):
			found.outdated = append(found.outdated, commit)
		}
	}
	if len(found.outdated) == 0 {
		return staleCopies{}, nil
	}
	return found, nil
}

// editedAway looks at the last time that someone edited a branch's history by hand. Lost lists the commits made
// here that the edit removed. Kept lists the commits that the branch had after the edit, or has now.
func (f *Family) editedAway(ctx context.Context, tip string, before branchLog) (lost, kept []git.Commit, err error) {
	edit := before.lastEdit()
	if edit < 1 {
		return nil, nil, nil
	}
	earlier, err := f.repo.ExistingCommits(ctx, commitsOf(before.moves[:edit]))
	if err != nil || len(earlier) == 0 {
		return nil, nil, err
	}
	later, err := f.repo.ExistingCommits(ctx, []string{before.moves[edit].OID, tip})
	if err != nil {
		return nil, nil, err
	}
	lost, err = f.repo.Log(ctx, earlier, slices.Concat(f.TrunkTips(), later))
	if err != nil || len(lost) == 0 {
		return nil, nil, err
	}
	madeHere, err := f.repo.Identities(ctx, slices.Collect(maps.Keys(before.madeHere)))
	if err != nil {
		return nil, nil, err
	}
	lost = slices.DeleteFunc(lost, func(commit git.Commit) bool { return !madeHere[commit.Identity] })
	kept, err = f.repo.Log(ctx, later, f.TrunkTips())
	return lost, kept, err
}
