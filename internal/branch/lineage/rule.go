package lineage

import (
	"cmp"
	"slices"

	"github.com/activework/activework/internal/repo/state"
)

// This file has the one rule for a branch and its remote branch. It compares each with what was seen, and needs no git.
// A copy of a commit has the same patch and message, as after a plain rebase. A version may also have been amended or reworded.

// Side is what one of the two branches has done to the commits that were seen.
type Side struct {
	// All lists the side's own commits, oldest first.
	All []state.Print
	// Gone lists the seen commits of which the side has no copy. Lost lists those of which it has no version at all.
	Gone, Lost []state.SeenCommit
	// Changed lists the side's versions of the gone commits.
	Changed []state.Print
	// Added lists the side's other commits, apart from those that the other side has too.
	Added []state.Print
}

// Rewrote reports whether the side has amended, squashed or dropped a commit. A plain rebase is no rewrite.
func (s Side) Rewrote() bool { return len(s.Gone) > 0 }

// Finding is what the others have done to the remote branch.
type Finding int

// The findings. The zero value refuses.
const (
	// MustChoose means that only a person can say which side is right.
	MustChoose Finding = iota
	// NothingNew means that they have done nothing, or have only rebased.
	NothingNew
	TheyAdded
	// TheyRewrote means that their version wins, and that we have only added commits.
	TheyRewrote
)

// Comparison is the result of the rule.
type Comparison struct {
	Ours, Theirs Side
	Finding      Finding
	// Reason says why a person must choose.
	Reason Reason
}

// Reason is why a person must choose between the two sides.
type Reason int

// The reasons.
const (
	BothRewrote Reason = iota
	// OldWorkIsBack means that the remote has a commit again which a push from this clone had replaced.
	OldWorkIsBack
	// OurWorkIsMissing means that the remote has lost a commit that was made here.
	OurWorkIsMissing
	// MergeCannotMove means that a merge commit with edits of its own would have to be replayed.
	MergeCannotMove
)

// compare applies the rule. Ours and theirs are the two branches' own commits.
func compare(seen state.Seen, ours, theirs []state.Print) Comparison {
	c := Comparison{Ours: sideOf(ours, seen.Commits, isOurCopy), Theirs: sideOf(theirs, seen.Commits, isTheirCopy)}
	c.Ours.Added, c.Theirs.Added = withoutCopies(c.Ours.Added, c.Theirs.Added)

	theirExtras := slices.Concat(c.Theirs.Changed, c.Theirs.Added)
	isBack := func(commit state.Print) bool { return hasCopyOf(seen.Replaced, commit) && !hasCopyOf(ours, commit) }
	hasTwin := func(commit state.Print) bool { return hasVersionOf(c.Ours.Added, commit) }
	switch {
	case slices.ContainsFunc(theirExtras, isBack):
		c.Reason = OldWorkIsBack
	case slices.ContainsFunc(c.Theirs.Added, hasTwin), c.Theirs.Rewrote() && c.Ours.Rewrote():
		c.Reason = BothRewrote
	case c.Theirs.Rewrote() && hasMerge(c.Ours.Added), c.Ours.Rewrote() && hasMerge(c.Theirs.Added):
		c.Reason = MergeCannotMove
	case slices.ContainsFunc(c.Theirs.Lost, func(commit state.SeenCommit) bool { return commit.MadeHere }):
		c.Reason = OurWorkIsMissing
	case c.Theirs.Rewrote():
		c.Finding = TheyRewrote
	case len(c.Theirs.Added) > 0:
		c.Finding = TheyAdded
	default:
		c.Finding = NothingNew
	}
	return c
}

func hasMerge(commits []state.Print) bool {
	return slices.ContainsFunc(commits, func(commit state.Print) bool { return commit.Merge })
}

// copyTest reports whether commit is a side's copy of a seen commit. Called with the zero Print, it reports
// whether the seen commit may be absent, because a rebase has emptied it.
type copyTest func(seen state.SeenCommit, commit state.Print) bool

func isTheirCopy(seen state.SeenCommit, commit state.Print) bool {
	return commit.ID != "" && seen.IsCopyOf(commit)
}

// isOurCopy also accepts whatever our own sync has made of the commit.
func isOurCopy(seen state.SeenCommit, commit state.Print) bool {
	if commit.ID == "" {
		return seen.Emptied
	}
	return seen.Copy == commit.ID || seen.IsCopyOf(commit)
}

// sideOf pairs a branch's commits with the seen ones. A commit is the copy, or the version, of only one other.
func sideOf(commits []state.Print, seen []state.SeenCommit, isCopy copyTest) Side {
	side := Side{All: commits}
	rest := slices.Clone(commits)
	take := func(matches func(state.Print) bool) (state.Print, bool) {
		at := slices.IndexFunc(rest, matches)
		if at < 0 {
			return state.Print{}, false
		}
		taken := rest[at]
		rest = slices.Delete(rest, at, at+1)
		return taken, true
	}
	for _, old := range seen {
		if _, kept := take(func(commit state.Print) bool { return isCopy(old, commit) }); !kept && !isCopy(old, state.Print{}) {
			side.Gone = append(side.Gone, old)
		}
	}
	for _, old := range side.Gone {
		if version, found := take(old.IsVersionOf); found {
			side.Changed = append(side.Changed, version)
		} else {
			side.Lost = append(side.Lost, old)
		}
	}
	side.Added = rest
	return side
}

// withoutCopies takes out of two lists the commits that both have.
func withoutCopies(ours, theirs []state.Print) (onlyOurs, onlyTheirs []state.Print) {
	onlyTheirs = slices.Clone(theirs)
	for _, commit := range ours {
		if at := slices.IndexFunc(onlyTheirs, commit.IsCopyOf); at >= 0 {
			onlyTheirs = slices.Delete(onlyTheirs, at, at+1)
		} else {
			onlyOurs = append(onlyOurs, commit)
		}
	}
	return onlyOurs, onlyTheirs
}

// CommitsToCarry returns this side's new commits, which go on top if a person chooses the other side. If both sides have
// rewritten and this one has lost a commit, there are none: an added commit may then be a squash that holds the lost one.
func (s Side) CommitsToCarry(chosen Side, replaced []state.Print) []state.Print {
	if chosen.Rewrote() && len(s.Lost) > 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Added), func(commit state.Print) bool {
		return commit.Merge || hasVersionOf(chosen.Added, commit) || hasCopyOf(replaced, commit)
	})
}

// mostReplaced bounds Seen.Replaced.
const mostReplaced = 100

// afterPush returns what is seen once this clone has pushed some commits.
func afterPush(seen state.Seen, at state.Position, commits []state.Print) state.Seen {
	next := withCommits(seen, at, commits)
	for i, commit := range commits {
		earlier := slices.IndexFunc(seen.Commits, func(old state.SeenCommit) bool { return isOurCopy(old, commit) })
		next.Commits[i].MadeHere = earlier < 0 || seen.Commits[earlier].MadeHere
	}
	next.Replaced = append(next.Replaced, PrintsOf(sideOf(commits, seen.Commits, isOurCopy).Gone)...)
	next.Replaced = next.Replaced[max(0, len(next.Replaced)-mostReplaced):]
	next.LastPush = at.Tip
	return next
}

// afterTakingIn returns what is seen once the local branch has taken in the remote's commits.
func afterTakingIn(seen state.Seen, at state.Position, commits []state.Print) state.Seen {
	next := withCommits(seen, at, commits)
	for i, commit := range commits {
		for _, old := range seen.Commits {
			entry := &next.Commits[i]
			entry.MadeHere = entry.MadeHere || old.MadeHere && old.IsVersionOf(commit)
			if old.IsCopyOf(commit) {
				entry.Copy, entry.Emptied = cmp.Or(old.Copy, old.ID), old.Emptied
			}
		}
	}
	return next
}

func withCommits(seen state.Seen, at state.Position, commits []state.Print) state.Seen {
	next := state.Seen{Ref: seen.Ref, Position: at, LocalTip: seen.LocalTip, LastPush: seen.LastPush}
	if at.Tip != seen.Resolving {
		next.Resolving = seen.Resolving
	}
	for _, commit := range commits {
		next.Commits = append(next.Commits, state.SeenCommit{Print: commit})
	}
	for _, old := range seen.Replaced {
		if !hasCopyOf(commits, old) {
			next.Replaced = append(next.Replaced, old)
		}
	}
	return next
}

// AfterReplay returns what is seen once sync has copied some of the local commits.
func AfterReplay(seen state.Seen, copies map[string]string) state.Seen {
	seen.Commits = slices.Clone(seen.Commits)
	for i, commit := range seen.Commits {
		for _, local := range []string{commit.ID, commit.Copy} {
			if copied, wasReplayed := copies[local]; wasReplayed {
				seen.Commits[i].Copy, seen.Commits[i].Emptied = copied, copied == ""
			}
		}
	}
	return seen
}

// PrintsOf returns the prints of some seen commits.
func PrintsOf(commits []state.SeenCommit) []state.Print {
	prints := make([]state.Print, len(commits))
	for i, commit := range commits {
		prints[i] = commit.Print
	}
	return prints
}
