package lineage

import (
	"context"
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// staleCopies is the commits of a remote that only repeat what a branch had before it was edited by hand.
type staleCopies struct {
	// outdated repeat a commit of ours that has been amended, squashed or dropped since.
	outdated []git.Commit
	// unchanged repeat one that the branch still has. They count only beside an outdated one.
	unchanged []git.Commit
}

// staleCopiesIn finds them among some commits, as they were made or merely rebased.
func (f *Family) staleCopiesIn(ctx context.Context, theirs []git.Commit, tip string, before past) (staleCopies, error) {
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

// editedAway returns the commits of ours that a branch had before its last edit by hand and no longer has, and all that it has kept.
func (f *Family) editedAway(ctx context.Context, tip string, before past) (lost, kept []git.Commit, err error) {
	edit := before.lastEdit()
	if edit < 1 {
		return nil, nil, nil
	}
	earlier, err := f.repo.Existing(ctx, commitsOf(before.moves[:edit]))
	if err != nil || len(earlier) == 0 {
		return nil, nil, err
	}
	later, err := f.repo.Existing(ctx, []string{before.moves[edit].OID, tip})
	if err != nil {
		return nil, nil, err
	}
	lost, err = f.repo.Log(ctx, earlier, slices.Concat(f.TrunkTips(), later))
	if err != nil || len(lost) == 0 {
		return nil, nil, err
	}
	madeHere, err := f.repo.Identities(ctx, slices.Collect(maps.Keys(before.commits)))
	if err != nil {
		return nil, nil, err
	}
	lost = slices.DeleteFunc(lost, func(commit git.Commit) bool { return !madeHere[commit.Identity] })
	kept, err = f.repo.Log(ctx, later, f.TrunkTips())
	return lost, kept, err
}
