package lineage

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
)

// past is what a branch's reflog says, less the moves that undo has taken back.
type past struct {
	// commits were made on the branch, in this clone.
	commits map[string]bool
	// held lists the commits whose work the branch has had.
	held []string
}

// takingIn ends a reflog message, before the commit whose work a sync has taken in.
const takingIn = ", taking in "

// SyncReason is the reflog message of a sync. TakenIn is the remote's commit, or "".
func SyncReason(onto, takenIn string) string {
	reason := "activework: sync onto " + onto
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
	for _, entry := range standing {
		_, takenIn, _ := strings.Cut(entry.Message, takingIn)
		found.held = append(found.held, entry.OID, takenIn)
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
	copied, err := f.repo.Copied(ctx, tip, pushed)
	if err != nil {
		return Incoming{}, err
	}
	before, err := f.madeOn(ctx, branch)
	if err != nil {
		return Incoming{}, err
	}
	superseded, err := f.supersededIn(ctx, branch, before, pushed)
	if err != nil {
		return Incoming{}, err
	}

	var incoming Incoming
	for _, commit := range theirs {
		switch {
		case before.commits[commit.OID] || superseded(commit):
			incoming.Replaced = true
		case !copied[commit.OID]:
			incoming.Foreign = append(incoming.Foreign, commit)
		}
	}
	return incoming, nil
}

// supersededIn returns a test for the commits of pushed that the branch has once
// held, and that are versions of its own, of those that it has now, or of its parent's.
func (f *Family) supersededIn(ctx context.Context, branch string, before past, pushed string) (func(git.Commit) bool, error) {
	notes := f.Notes[branch]
	held, err := f.repo.Existing(ctx, before.held)
	if err != nil {
		return nil, err
	}
	isHeld, err := f.within(ctx, pushed, held)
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
	if err != nil {
		return nil, err
	}
	present, err := f.repo.Picks(ctx, f.Tip(branch), append(f.TrunkTips(), pushed)...)
	return func(commit git.Commit) bool {
		isPresent := slices.ContainsFunc(present, func(other git.Commit) bool { return other.Identity == commit.Identity })
		isOwn := madeHere[commit.Identity]
		return isParents(commit) || isHeld(commit) && (isOwn || isPresent) || isResolved(commit) && isPresent && !isOwn
	}, err
}

// within returns a test for the commits of pushed that are in the history of some others.
func (f *Family) within(ctx context.Context, pushed string, others []string) (func(git.Commit) bool, error) {
	if len(others) == 0 {
		return func(git.Commit) bool { return false }, nil
	}
	beyond, err := f.repo.Log(ctx, []string{pushed}, append(f.TrunkTips(), others...))
	return func(commit git.Commit) bool {
		return !slices.ContainsFunc(beyond, func(other git.Commit) bool { return other.OID == commit.OID })
	}, err
}
