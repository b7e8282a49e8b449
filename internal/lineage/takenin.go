package lineage

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/lazy"
)

// past is what a branch's reflog says, less the moves that undo has taken back.
type past struct {
	// moves are the entries that stand, oldest first.
	moves []git.LogEntry
	// commits were made on the branch, in this clone.
	commits map[string]bool
	// held lists the commits whose work the branch has had.
	held []string
	// rebased lists those of them that a rebase or a sync has carried on, with no reset since.
	rebased []string
}

// takingIn ends a reflog message, before the commit whose work a sync has taken in.
const takingIn = ", taking in "

// syncing starts the reflog message of a sync.
const syncing = "activework: sync onto "

// rebaseEnd matches the reflog message of a rebase that has finished.
var rebaseEnd = lazy.Regexp(`^(rebase|pull)[^:]*\(finish\):`)

// SyncReason is the reflog message of a sync. TakenIn is the remote's commit, or "".
func SyncReason(onto, takenIn string) string {
	reason := syncing + onto
	if takenIn != "" {
		reason += takingIn + takenIn
	}
	return reason
}

// UndoReason is the reflog message of an undo.
const UndoReason = "activework: undo"

func (f *Family) madeOn(ctx context.Context, branch string) (past, error) {
	reflog, err := f.repo.Reflog(ctx, branch)
	found := past{commits: map[string]bool{}}
	var standing []git.LogEntry
	for _, entry := range reflog {
		if entry.Committed() && !strings.Contains(entry.Message, "cherry-pick") {
			found.commits[entry.OID] = true
		}
		back := slices.IndexFunc(standing, func(earlier git.LogEntry) bool { return earlier.OID == entry.OID })
		if entry.Message == UndoReason && back >= 0 {
			standing = standing[:back+1]
		} else {
			standing = append(standing, entry)
		}
	}
	found.moves = standing
	for i, entry := range standing {
		_, takenIn, _ := strings.Cut(entry.Message, takingIn)
		found.held = append(found.held, entry.OID, takenIn)
		switch {
		case strings.HasPrefix(entry.Message, "reset:") || strings.HasPrefix(entry.Message, "branch: Reset"):
			found.rebased = nil
		case i > 0 && (strings.HasPrefix(entry.Message, syncing) || rebaseEnd().MatchString(entry.Message)):
			found.rebased = append(found.rebased, standing[i-1].OID, takenIn)
		}
	}
	return found, err
}

// Incoming is what a remote's copy of a branch has, and the branch lacks.
type Incoming struct {
	// Foreign lists the commits that must be taken in before anything is pushed, oldest first.
	Foreign []git.Commit
	// Replaced is set if the copy also has commits of which the branch has newer versions.
	Replaced bool
}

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
	isPresent := func(commit git.Commit) bool { return HasVersionOf(present, commit) }
	superseded, err := f.supersededIn(ctx, branch, before, pushed, isPresent)
	if err != nil {
		return Incoming{}, err
	}

	var incoming Incoming
	for _, commit := range theirs {
		if before.commits[commit.OID] || superseded(commit) {
			incoming.Replaced = true
		} else { // Even if it looks like one of ours: its spaces, message or place may differ.
			incoming.Foreign = append(incoming.Foreign, commit)
		}
	}
	if len(incoming.Foreign) == 0 {
		return incoming, nil
	}
	squashed, err := f.hasSquashed(ctx, tip, pushed, before)
	if squashed {
		return Incoming{Replaced: true}, nil
	}
	return incoming, err
}

// hasSquashed reports whether a branch has held a remote's commit, and still has all of its work in other commits.
func (f *Family) hasSquashed(ctx context.Context, tip, pushed string, before past) (bool, error) {
	held, err := f.repo.Existing(ctx, before.held)
	if err != nil || len(held) == 0 {
		return false, err
	}
	neverHeld, err := f.repo.Log(ctx, []string{pushed}, held)
	if err != nil || len(neverHeld) > 0 {
		return false, err
	}
	return f.addsNothing(ctx, tip, pushed)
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
func (f *Family) supersededIn(ctx context.Context, branch string, before past, pushed string, isPresent func(git.Commit) bool) (func(git.Commit) bool, error) {
	notes := f.Notes[branch]
	held, err := f.repo.Existing(ctx, before.held)
	if err != nil {
		return nil, err
	}
	isHeld, err := f.within(ctx, pushed, held)
	if err != nil {
		return nil, err
	}
	rebased, err := f.repo.Existing(ctx, before.rebased)
	if err != nil {
		return nil, err
	}
	isRebased, err := f.within(ctx, pushed, rebased)
	if err != nil {
		return nil, err
	}
	resolved, err := f.repo.Existing(ctx, []string{notes.TakingIn})
	if err != nil {
		return nil, err
	}
	isResolved, err := f.within(ctx, pushed, resolved)
	if err != nil {
		return nil, err
	}
	forks, err := f.repo.Existing(ctx, append([]string{f.snap.Ledger.Branches[branch].Fork}, notes.Forks...))
	if err != nil {
		return nil, err
	}
	isParents, err := f.within(ctx, pushed, forks)
	if err != nil {
		return nil, err
	}

	madeHere, err := f.repo.Identities(ctx, slices.Collect(maps.Keys(before.commits)))
	return func(commit git.Commit) bool {
		isOwn := madeHere[commit.Identity]
		return isParents(commit) || isRebased(commit) || isHeld(commit) && (isOwn || isPresent(commit)) || isResolved(commit) && isPresent(commit) && !isOwn
	}, err
}

// within returns a test for the commits of pushed that are in the history of some others.
func (f *Family) within(ctx context.Context, pushed string, others []string) (func(git.Commit) bool, error) {
	if len(others) == 0 {
		return func(git.Commit) bool { return false }, nil
	}
	beyond, err := f.repo.Log(ctx, []string{pushed}, append(f.TrunkTips(), others...))
	return func(commit git.Commit) bool { return !has(beyond, commit) }, err
}
