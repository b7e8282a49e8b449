package git

import (
	"bufio"
	"errors"
	"reflect"
	"strings"
	"testing"
)

var someID = strings.Repeat("a", 40)

// nulTerminated writes fields as git does with -z.
func nulTerminated(fields ...string) string { return terminated(fields, "\x00") }

func TestStatusSortsPathsByWhereTheyDiffer(t *testing.T) {
	t.Parallel()
	changed := func(code, path string) string {
		return "1 " + code + " N... 100644 100644 100644 " + someID + " " + someID + " " + path
	}
	got, err := Git{dir: t.TempDir()}.parseStatus(nulTerminated("# branch.oid "+someID,
		changed("M.", "staged"), changed(".M", "edited file"), changed(".D", "deleted"), changed("D.", "removed"),
		"u UU N... 100644 100644 100644 100644 "+strings.Repeat(someID+" ", 3)+"conflict", "? new", "! build/"))
	want := Status{
		Head: someID, Staged: []string{"staged", "removed", "conflict"}, Edited: []string{"edited file", "conflict"},
		Deleted: []string{"deleted"}, Unindexed: []string{"removed"}, Unmerged: []string{"conflict"},
		Untracked: []string{"new"}, Ignored: []string{"build/"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, error %v", got, err)
	}
}

func TestAStatusThatIsNotUnderstoodIsNeverClean(t *testing.T) {
	t.Parallel()
	const header = "# branch.oid (initial)"
	for _, out := range []string{"", nulTerminated("? new"), nulTerminated(header, "1 M. short"), nulTerminated(header, "2 R. renamed")} {
		if got, err := (Git{}).parseStatus(out); err == nil {
			t.Errorf("%q: got %+v", out, got)
		}
	}
}

func TestARejectionNamesOnlyTheRefsAtFault(t *testing.T) {
	t.Parallel()
	said := serverMessages("remote: error:\nremote: main is protected  \nremote:\nerror: failed to push\n")
	for out, want := range map[string]*Rejection{
		"":                                       nil,
		"To x\n*\ta:refs/heads/a\t[new]\nDone\n": nil,
		"!\ta:refs/heads/a\t(atomic push failed)\n!\tb:refs/heads/main\t(hook declined)\n": {
			Reasons: []string{"(atomic push failed)", "(hook declined)", "main is protected"}, Causes: []string{"refs/heads/main"},
		},
	} {
		if got := parseRejection(out, said); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %#v", out, got)
		}
	}
}

func TestAMergeCanConflictWithoutAFile(t *testing.T) {
	t.Parallel()
	out := nulTerminated("1", someID, "", "0", someID, "a", "a", "b", "", "0", someID, "")
	want := []Merged{{Tree: someID}, {Tree: someID, Conflicts: []string{"a", "b"}}, {Tree: someID, Conflicts: []string{}}}
	if got, err := parseMerges(out, 3); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, error %v", got, err)
	}
	if got, err := parseMerges(out, 4); err == nil {
		t.Errorf("a missing merge gave %v", got)
	}

	err := parseConflictMessages(nulTerminated(someID, "", "1", "a", "Auto-merging", "text", "2", "old", "new", "CONFLICT (split)", "text"))
	if conflict, ok := errors.AsType[*Conflict](err); !ok || !reflect.DeepEqual(conflict.Files, []string{"old"}) {
		t.Errorf("got %v", err)
	}
}

func TestADiffThatStopsEarlyIsAnError(t *testing.T) {
	t.Parallel()
	spans := []Span{{To: "first"}, {To: "second"}}
	const added = ":000000 100644 0 1 A"
	for out, complete := range map[string]bool{
		nulTerminated("first", "second", added, "a"): true,
		nulTerminated("first", added, "a"):           false,
		nulTerminated("first", "second", added):      false,
		nulTerminated("second", "first"):             false,
	} {
		got := map[int]Change{}
		err := parseDiffs(bufio.NewReader(strings.NewReader(out)), spans, func(i int, change Change) { got[i] = change })
		want := map[int]Change{1: {Path: "a", Old: Version{ModeAbsent, "0"}, New: Version{ModeFile, "1"}}}
		if (err == nil) != complete || complete && !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, error %v", out, got, err)
		}
	}
}

func TestOnlySomeReflogEntriesMakeACommit(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]bool{
		"commit: Fix": true, "commit (amend): Fix": true, "cherry-pick: Fix": true, "merge a: Merge made by the 'ort' strategy.": true,
		"merge a: Fast-forward": false, "reset: moving to commit": false, "branch: Created from main": false, "": false,
	} {
		if got := (LogEntry{Message: message}).Committed(); got != want {
			t.Errorf("%q: got %t", message, got)
		}
	}
}
