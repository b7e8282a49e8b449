package landed

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/git"
)

func TestTheReflogTellsAMergedBranchFromANewBranch(t *testing.T) {
	t.Parallel()
	const fromCommit, fromTrunk = "branch: Created from 1a2b3c", "branch: Created from main"
	for name, c := range map[string]struct {
		moves      []string
		fork       string
		onMainline bool
		hadWork    bool
		ifContains string
	}{
		"a commit":                     {moves: []string{fromTrunk, "commit: Fix"}, onMainline: true, hadWork: true},
		"a commit after a reset":       {moves: []string{fromTrunk, "reset: moving to main", "commit: Fix"}, hadWork: true},
		"a reset after a commit":       {moves: []string{fromTrunk, "commit: Fix", "reset: moving to main"}, ifContains: "commit: Fix"},
		"only followed trunk":          {moves: []string{fromTrunk, "merge main: Fast-forward"}, fork: "old", onMainline: true},
		"came from its remote":         {moves: []string{"branch: Created from origin/topic"}, onMainline: true, hadWork: true},
		"still where another ref was":  {moves: []string{"branch: Created from other"}},
		"left its fork with no reflog": {fork: "old", onMainline: true, hadWork: true},
		"a commit on the mainline":     {moves: []string{fromCommit}, onMainline: true},
		"a commit that was merged in":  {moves: []string{fromCommit}, hadWork: true},
	} {
		var reflog []git.LogEntry
		for _, message := range c.moves {
			reflog = append(reflog, git.LogEntry{OID: message, Message: message})
		}
		branch := Branch{Name: "topic", Tip: "tip", Fork: c.fork}
		hadWork, ifContains := reflogShowsWork(reflog, branch, map[string]bool{"tip": c.onMainline})
		if hadWork != c.hadWork || ifContains != c.ifContains {
			t.Errorf("%s: got %t, %q; want %t, %q", name, hadWork, ifContains, c.hadWork, c.ifContains)
		}
	}
}

// Each letter stands for one line of the file.
func TestTrunkMustNotHaveLinesThatTheBranchUndid(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fork, draft, tip, atMatch, later string
		want                             bool
	}{
		"trunk has the final version":          {fork: "a", draft: "abx", tip: "ab", atMatch: "abt", later: "abt"},
		"trunk has an undone line":             {fork: "a", draft: "abx", tip: "ab", atMatch: "abxt", later: "ab", want: true},
		"trunk has one of two undone lines":    {fork: "a", draft: "abxy", tip: "ab", atMatch: "abx", later: "ab", want: true},
		"trunk later gets one of two":          {fork: "a", draft: "abxy", tip: "ab", atMatch: "abt", later: "abx"},
		"trunk later gets both":                {fork: "a", draft: "abxy", tip: "ab", atMatch: "abt", later: "abxy", want: true},
		"trunk lacks a line that was put back": {fork: "ac", draft: "ab", tip: "abc", atMatch: "abt", later: "abc", want: true},
		"the branch undid nothing":             {fork: "a", draft: "ab", tip: "abc", atMatch: "abt", later: "ab"},
	} {
		lines := map[versionID][]lineHash{}
		for i, version := range []string{c.fork, c.draft, c.tip, c.atMatch, c.later} {
			for _, line := range version {
				lines[versionID(i)] = append(lines[versionID(i)], lineHash(line))
			}
		}
		file := revisedFile{ends: []versionID{0, 2}, drafts: []versionID{1}, atMatch: []versionID{3}, later: []versionID{4}}
		if got := file.trunkHasUndoneLines(lines); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestABranchsWorkIsMeasuredFromTrunk(t *testing.T) {
	t.Parallel()
	commit := func(oid, tree, parents string) git.Commit {
		return git.Commit{OID: oid, Tree: tree, Parents: strings.Fields(parents)}
	}
	g := &graph{
		trunk:      []git.Commit{commit("t3", "T3", "t2"), commit("t2", "T2", "t1"), commit("t1", "T1", "root")},
		own:        map[string]*git.Commit{},
		ownOrder:   map[string]int{},
		trunkIndex: map[string]int{},
		ancestries: map[string]*commitSet{},
	}
	g.indexTrunk()
	for i, own := range []git.Commit{commit("caughtUp", "T2", "b t2"), commit("merged", "M", "b t2"), commit("b", "B", "a"), commit("a", "A", "t1")} {
		g.own[own.OID] = &own
		g.ownOrder[own.OID] = i
	}
	for _, c := range []struct {
		tip, judged, base string
		ahead, behind     int
	}{
		{"b", "b", "t1", 2, 2},
		{"merged", "merged", "t2", 3, 1},
		{"caughtUp", "b", "t1", 3, 1}, // Its files are trunk's, so the work below the merge is judged.
	} {
		w := g.workAt(c.tip)
		if w.tip.OID != c.judged || w.base != c.base || w.ahead != c.ahead || w.behind != c.behind {
			t.Errorf("%s: got %s from %s, %d ahead and %d behind; want %+v", c.tip, w.tip.OID, w.base, w.ahead, w.behind, c)
		}
	}
}
