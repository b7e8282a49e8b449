package lineage

import (
	"context"
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// Incoming is what a remote branch has, and the local branch lacks.
type Incoming struct {
	// Foreign lists the commits that must be taken in before anything is pushed, oldest first.
	Foreign []git.Commit
	// Dropped lists the foreign commits that the local branch once had, and lost to a reset or the like.
	Dropped []git.Commit
	// Replaced is set if the remote branch also has commits of which the local branch has newer versions.
	Replaced bool
	// Outdated lists the replaced commits that someone amended, squashed or dropped here by hand.
	Outdated []git.Commit
}

// IsOnlyDropped reports whether there are commits to take in, and the branch has had them all before.
func (i Incoming) IsOnlyDropped() bool { return len(i.Foreign) > 0 && len(i.Dropped) == len(i.Foreign) }

// Incoming compares a local branch with a commit of its remote branch. A commit on the remote may be overwritten
// only if it was made here, or if the local branch still has its work.
func (f *Family) Incoming(ctx context.Context, branch, pushed string) (Incoming, error) {
	tip := f.Tip(branch)
	if pushed == "" || pushed == tip {
		return Incoming{}, nil
	}
	theirs, err := f.repo.Picks(ctx, pushed, append(f.TrunkTips(), tip)...)
	if err != nil || len(theirs) == 0 {
		return Incoming{}, err
	}
	before, err := f.readBranchLog(ctx, branch)
	if err != nil {
		return Incoming{}, err
	}
	present, err := f.repo.Picks(ctx, tip, pushed)
	if err != nil {
		return Incoming{}, err
	}
	isPresent := func(commit git.Commit) bool { return hasVersionOf(present, commit) }
	onceHad, err := f.containedIn(ctx, pushed, before.onceHad)
	if err != nil {
		return Incoming{}, err
	}
	mayOverwrite, err := f.safeToOverwrite(ctx, branch, before, pushed, onceHad, isPresent)
	if err != nil {
		return Incoming{}, err
	}
	stale, err := f.staleCopiesIn(ctx, theirs, tip, before)
	if err != nil {
		return Incoming{}, err
	}

	incoming := Incoming{Outdated: stale.outdated}
	for _, commit := range theirs {
		if before.madeHere[commit.OID] || mayOverwrite(commit) || hasCommit(stale.outdated, commit) || hasCommit(stale.unchanged, commit) {
			incoming.Replaced = true
			continue
		}
		// The commit is foreign even if it looks like one of ours. Its white space, message or
		// position may differ.
		incoming.Foreign = append(incoming.Foreign, commit)
		if onceHad(commit) {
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

// hasSquashed reports whether tip has all the work of pushed in other commits. It compares tip with pushed, and
// then with the branch as it was when it last contained pushed.
func (f *Family) hasSquashed(ctx context.Context, tip, pushed string, before branchLog) (bool, error) {
	if whole, err := f.addsNothing(ctx, tip, pushed); whole || err != nil {
		return whole, err
	}
	existing, err := f.repo.ExistingCommits(ctx, before.onceHad)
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

// tryMerge returns the tree that merging other into tip would give, and tip's own tree. After
// a conflict, merged is "".
func (f *Family) tryMerge(ctx context.Context, tip, other string) (merged, own string, err error) {
	trials, err := f.repo.TryMerges(ctx, []git.Span{{From: tip, To: other}, {From: tip, To: tip}})
	if err != nil {
		return "", "", err
	}
	return trials[0].Tree, trials[1].Tree, nil
}

// safeToOverwrite returns a test for whether a push may overwrite a commit in the history of
// pushed. The test passes in these cases:
//
//   - The commit belongs to a parent branch.
//   - A rebase or a sync has carried its work over.
//   - The branch once had it, and it was made here or the branch has a version of it now.
//   - It is someone else's, a person was left to merge it, and the branch has a version of it now.
func (f *Family) safeToOverwrite(ctx context.Context, branch string, before branchLog, pushed string, onceHad, isPresent func(git.Commit) bool) (func(git.Commit) bool, error) {
	notes := f.Notes[branch]
	isRebased, err := f.containedIn(ctx, pushed, before.rebased)
	if err != nil {
		return nil, err
	}
	isResolved, err := f.containedIn(ctx, pushed, []string{notes.TakingIn})
	if err != nil {
		return nil, err
	}
	isParents, err := f.containedIn(ctx, pushed, append([]string{f.view.Ledger.Branches[branch].Fork}, notes.Forks...))
	if err != nil {
		return nil, err
	}

	madeHere, err := f.repo.Identities(ctx, slices.Collect(maps.Keys(before.madeHere)))
	return func(commit git.Commit) bool {
		isOwn := madeHere[commit.Identity]
		return isParents(commit) || isRebased(commit) || onceHad(commit) && (isOwn || isPresent(commit)) || isResolved(commit) && isPresent(commit) && !isOwn
	}, err
}

// containedIn returns a test for whether a commit of pushed is in the history of others. It ignores
// any of the others that git has pruned.
func (f *Family) containedIn(ctx context.Context, pushed string, others []string) (func(git.Commit) bool, error) {
	others, err := f.repo.ExistingCommits(ctx, others)
	if err != nil || len(others) == 0 {
		return func(git.Commit) bool { return false }, err
	}
	beyond, err := f.repo.Log(ctx, []string{pushed}, append(f.TrunkTips(), others...))
	return func(commit git.Commit) bool { return !hasCommit(beyond, commit) }, err
}
