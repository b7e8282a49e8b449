package lineage

import (
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/repo/state"
)

// printsFrom makes prints from words. A letter is a commit. A digit after it makes a rebased copy, a ' an amended
// version, and a ~ a version with a new message. The letter M is a merge with edits of its own.
func printsFrom(words string) []state.Print {
	var prints []state.Print
	for word := range strings.FieldsSeq(words) {
		letter := word[:1]
		commit := state.Print{ID: word, Identity: letter, Patch: letter, Message: letter, Merge: letter == "M"}
		if strings.Contains(word, "'") {
			commit.Patch = strings.TrimRight(word, "0123456789")
		}
		if strings.Contains(word, "~") {
			commit.Identity, commit.Message = letter+"~", letter+"~"
		}
		prints = append(prints, commit)
	}
	return prints
}

// seenFrom is what was seen of some commits. Those in upper case were made in this clone.
func seenFrom(words string) state.Seen {
	var seen state.Seen
	for _, commit := range printsFrom(words) {
		seen.Commits = append(seen.Commits, state.SeenCommit{Print: commit, MadeHere: commit.ID == strings.ToUpper(commit.ID)})
	}
	return seen
}

func idsIn(prints []state.Print) string {
	var ids []string
	for _, commit := range prints {
		ids = append(ids, commit.ID)
	}
	return strings.Join(ids, " ")
}

func TestTheRuleForTheRemote(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, seen, replaced, ours, theirs string
		finding                            Finding
		reason                             Reason
		theirNew                           string
	}{
		{name: "they did nothing", seen: "A B", ours: "A' C", theirs: "A B", finding: NothingNew},
		{name: "they only rebased", seen: "A B", ours: "A", theirs: "A1 B1", finding: NothingNew},
		{name: "they added", seen: "A", ours: "A' C", theirs: "A1 t", finding: TheyAdded, theirNew: "t"},
		{name: "we have what they added", seen: "A", ours: "A1 t1", theirs: "A t", finding: NothingNew},
		{name: "they added the same commit twice", seen: "A t", ours: "A t", theirs: "A t t1", finding: TheyAdded, theirNew: "t1"},
		{name: "they amended", seen: "A B", ours: "A1 B1 C", theirs: "A B'", finding: TheyRewrote},
		{name: "they reworded", seen: "A", ours: "A", theirs: "A~", finding: TheyRewrote},
		{name: "they dropped their own", seen: "A t", ours: "A t", theirs: "A", finding: TheyRewrote},
		{name: "they dropped ours", seen: "A B", ours: "A B", theirs: "A t", reason: OurWorkIsMissing, theirNew: "t"},
		{name: "both amended", seen: "A B", ours: "A' B1", theirs: "A B'", reason: BothRewrote},
		{name: "they amended what we dropped", seen: "A t", ours: "A", theirs: "A t'", reason: BothRewrote},
		{name: "two versions and nothing seen", ours: "A'", theirs: "A", reason: BothRewrote, theirNew: "A"},
		{name: "a stale clone undid our amendment", seen: "A'", replaced: "A", ours: "A'", theirs: "A t", reason: OldWorkIsBack, theirNew: "t"},
		{name: "our dropped commit is back", seen: "A", replaced: "B", ours: "A", theirs: "A B", reason: OldWorkIsBack, theirNew: "B"},
		{name: "their merge meets our rewrite", seen: "A", ours: "A'", theirs: "A M", reason: MergeCannotMove, theirNew: "M"},
		{name: "our merge meets their rewrite", seen: "A", ours: "A M", theirs: "A'", reason: MergeCannotMove},
	} {
		seen := seenFrom(c.seen)
		seen.Replaced = printsFrom(c.replaced)
		got := compare(seen, printsFrom(c.ours), printsFrom(c.theirs))
		if got.Finding != c.finding || got.Reason != c.reason || idsIn(got.Theirs.Added) != c.theirNew {
			t.Errorf("%s: finding %d, reason %d, their new commits %q", c.name, got.Finding, got.Reason, idsIn(got.Theirs.Added))
		}
	}
}

func TestOurOwnSyncIsNoRewrite(t *testing.T) {
	t.Parallel()
	seen := AfterReplay(seenFrom("A B"), map[string]string{"A": "A'1", "B": ""})
	seen = AfterReplay(seen, map[string]string{"A'1": "A'2"})
	if got := compare(seen, printsFrom("A'2"), printsFrom("A B~")); got.Finding != TheyRewrote {
		t.Errorf("got %+v", got)
	}
}

func TestTheOtherSidesNewCommitsAreKeptUnlessOneMayBeASquash(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ ours, theirs, want string }{
		{"A B", "A t", "t"},
		{"A' B1", "A B' t", "t"},
		{"A' B1", "s", ""},
	} {
		got := compare(seenFrom("A B"), printsFrom(c.ours), printsFrom(c.theirs))
		if kept := idsIn(got.Theirs.CommitsToCarry(got.Ours, nil)); kept != c.want {
			t.Errorf("%+v: kept %q", c, kept)
		}
	}
}

func TestAPushRecordsWhatWasMadeHereAndWhatItReplaced(t *testing.T) {
	t.Parallel()
	pushed := afterPush(seenFrom("A t u"), state.Position{Tip: "C"}, printsFrom("A1 t1 u' C"))
	var madeHere []bool
	for _, commit := range pushed.Commits {
		madeHere = append(madeHere, commit.MadeHere)
	}
	if !slices.Equal(madeHere, []bool{true, false, true, true}) || idsIn(pushed.Replaced) != "u" {
		t.Errorf("got %+v", pushed)
	}
}

func TestUndoForgetsWhatWasTakenInButNotWhatWasPushed(t *testing.T) {
	t.Parallel()
	before := seenFrom("A")
	before.Ref = "origin/w"
	tookIn := afterTakingIn(before, state.Position{Tip: "t"}, printsFrom("A t"))
	pushed := afterPush(tookIn, state.Position{Tip: "B"}, printsFrom("A t B"))
	for theirs, seen := range map[string]state.Seen{"A t": tookIn, "A t B": pushed} {
		got := compare(seen.Undone(before, "A"), printsFrom("A"), printsFrom(theirs))
		if got.Finding != TheyAdded || idsIn(got.Theirs.Added) != "t" {
			t.Errorf("%s: got %+v", theirs, got)
		}
	}
}
