package lineage

import (
	"context"
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// Incoming is what a remote's copy of a branch has, and the branch lacks.
type Incoming struct {
	// Foreign lists the commits that must be taken in before anything is pushed, oldest first.
	Foreign []git.Commit
	// Dropped lists those of them that the branch has had, and has lost to a reset or the like.
	Dropped []git.Commit
	// Replaced is set if the copy also has commits of which the branch has newer versions.
	Replaced bool
	// Outdated lists those of them that were amended, squashed or dropped here by hand.
	Outdated []git.Commit
}

// IsOnlyDropped reports whether there are commits to take in, and the branch has had them all before.
func (i Incoming) IsOnlyDropped() bool { return len(i.Foreign) > 0 && len(i.Dropped) == len(i.Foreign) }

// Incoming compares a branch with a commit of its remote. A commit there may be
// overwritten only if it was made here, or if the branch has its work and has not since lost it.
func (f *Family) Incoming(ctx context.Context, branch, pushed string) (Incoming, error) {
	tip := f.Tip(branch)
	if pushed == "" || pushed == tip {
		return Incoming{}, nil
	}
	theirs, err := f.repo.Picks(ctx, pushed, append(f.TrunkTips(), tip)...)
	if err != nil || len(theirs) == 0 {
		return Incoming{}, err
	}
	before, err := f.madeOn(ctx, branch)
	if err != nil {
		return Incoming{}, err
	}
	present, err := f.repo.Picks(ctx, tip, pushed)
	if err != nil {
		return Incoming{}, err
	}
	isPresent := func(commit git.Commit) bool { return hasVersionOf(present, commit) }
	isHeld, err := f.within(ctx, pushed, before.held)
	if err != nil {
		return Incoming{}, err
	}
	superseded, err := f.supersededIn(ctx, branch, before, pushed, isHeld, isPresent)
	if err != nil {
		return Incoming{}, err
	}
	stale, err := f.staleCopiesIn(ctx, theirs, tip, before)
	if err != nil {
		return Incoming{}, err
	}

	incoming := Incoming{Outdated: stale.outdated}
	for _, commit := range theirs {
		if before.commits[commit.OID] || superseded(commit) || has(stale.outdated, commit) || has(stale.unchanged, commit) {
			incoming.Replaced = true
			continue
		}
		// Even if it looks like one of ours: its spaces, message or place may differ.
		incoming.Foreign = append(incoming.Foreign, commit)
		if isHeld(commit) {
			incoming.Dropped = append(incoming.Dropped, commit)
		}
	}
	if !incoming.IsOnlyDropped() {
		return incoming, nil
	}
	squashed, err := f.hasSquashed(ctx, tip, pushed, before)
	if squashed {
		return Incoming{Replaced: true, Outdated: stale.outdated}, nil
	}
	return incoming, err
}

// hasSquashed reports whether a branch still has all the work of a remote's commit in other
// commits: as that has it, or as the branch had it when it last stood on that.
func (f *Family) hasSquashed(ctx context.Context, tip, pushed string, before past) (bool, error) {
	if whole, err := f.addsNothing(ctx, tip, pushed); whole || err != nil {
		return whole, err
	}
	existing, err := f.repo.Existing(ctx, before.held)
	if err != nil {
		return false, err
	}
	for _, entry := range slices.Backward(before.moves) {
		if !slices.Contains(existing, entry.OID) {
			continue
		}
		stoodOnIt, err := f.repo.IsAncestor(ctx, pushed, entry.OID)
		if err != nil {
			return false, err
		}
		if stoodOnIt {
			return f.addsNothing(ctx, tip, entry.OID)
		}
	}
	return false, nil
}

// addsNothing reports whether merging another commit into tip would change no file.
func (f *Family) addsNothing(ctx context.Context, tip, other string) (bool, error) {
	merged, own, err := f.tryMerge(ctx, tip, other)
	return merged != "" && merged == own, err
}

// tryMerge returns the tree that merging another commit into tip would give, or "" after a conflict, and tip's own tree.
func (f *Family) tryMerge(ctx context.Context, tip, other string) (merged, own string, err error) {
	trials, err := f.repo.TryMerges(ctx, []git.Span{{From: tip, To: other}, {From: tip, To: tip}})
	if err != nil {
		return "", "", err
	}
	return trials[0].Tree, trials[1].Tree, nil
}

// supersededIn returns a test for the commits of pushed that the branch has once
// held, and that it has rebased, or that are versions of its own, of those that it has now, or of its parent's.
func (f *Family) supersededIn(ctx context.Context, branch string, before past, pushed string, isHeld, isPresent func(git.Commit) bool) (func(git.Commit) bool, error) {
	notes := f.Notes[branch]
	isRebased, err := f.within(ctx, pushed, before.rebased)
	if err != nil {
		return nil, err
	}
	isResolved, err := f.within(ctx, pushed, []string{notes.TakingIn})
	if err != nil {
		return nil, err
	}
	isParents, err := f.within(ctx, pushed, append([]string{f.view.Ledger.Branches[branch].Fork}, notes.Forks...))
	if err != nil {
		return nil, err
	}

	madeHere, err := f.repo.Identities(ctx, slices.Collect(maps.Keys(before.commits)))
	return func(commit git.Commit) bool {
		isOwn := madeHere[commit.Identity]
		return isParents(commit) || isRebased(commit) || isHeld(commit) && (isOwn || isPresent(commit)) || isResolved(commit) && isPresent(commit) && !isOwn
	}, err
}

// within returns a test for the commits of pushed that are in the history of some others, as far as git still has those.
func (f *Family) within(ctx context.Context, pushed string, others []string) (func(git.Commit) bool, error) {
	others, err := f.repo.Existing(ctx, others)
	if err != nil || len(others) == 0 {
		return func(git.Commit) bool { return false }, err
	}
	beyond, err := f.repo.Log(ctx, []string{pushed}, append(f.TrunkTips(), others...))
	return func(commit git.Commit) bool { return !has(beyond, commit) }, err
}
