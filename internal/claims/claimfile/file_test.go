package claimfile

import (
	"fmt"
	"strings"
	"testing"
	"time"

	utf "golang.org/x/text/encoding/unicode"
)

func mustParse(t *testing.T, content string) *File {
	t.Helper()
	f, err := parse([]byte(content))
	if err != nil {
		t.Fatalf("%v\n%s", err, content)
	}
	return f
}

func rewrite(t *testing.T, f *File) string {
	t.Helper()
	f.addToHistory(f.released)
	data, err := f.encode()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestEmptyShapesHoldNoClaimsAndTakeOne(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", "# note\n", "---\n# note\n", "claims: # note\n", "claims: [] # note\n", "claims: {}\n", "claims: ~\n", "other: 1\n", "claims:\n-\n"} {
		f := mustParse(t, content)
		f.Put(Claim{ID: "a"})
		out := rewrite(t, f)
		if got := mustParse(t, out).Claims(); len(got) != 1 || got[0].ID != "a" || strings.Contains(content, "# note") != strings.Contains(out, "# note") {
			t.Errorf("%q became %q", content, out)
		}
	}
}

func TestEncodingsChangeNothing(t *testing.T) {
	t.Parallel()
	const content = "claims:\n- cc_id: é\n  plan: 3\n"
	variants := []string{"\ufeff" + content, strings.ReplaceAll(content, "\n", "\r\n"), strings.ReplaceAll(content, "\n", "\r")}
	for _, order := range []utf.Endianness{utf.LittleEndian, utf.BigEndian} {
		encoded, _ := utf.UTF16(order, utf.UseBOM).NewEncoder().String(content)
		variants = append(variants, encoded)
	}
	for _, variant := range variants {
		if got := mustParse(t, variant).Claims(); len(got) != 1 || got[0].ID != "é" || got[0].Plan != 3 {
			t.Errorf("%q: %+v", variant, got)
		}
	}
}

func TestWhatCouldHideAClaimIsAnErrorWithItsLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ content, want string }{
		{"claims: []\nclaims: [a]\n", "line 2"}, {"claims: []\n---\nclaims: [a]\n", "line 2"}, {"- cc_id: a\n", "line 1"},
		{"claims: a\n", "line 1"}, {"claims:\n  cc_id: a\n", "line 2"}, {"claims:\n- worktree_path: [a]\n", "line 2"},
		{"claims:\n\x00\x00", "line 2"}, {"claims:\n- cc_id: caf\xe9\n", "line 2"}, {"claims: &a [*a]\n", "line 1"}, {"claims:\n\t- a\n", "line 2"},
		{"claims:\n- cc_id:\u00a0a\n", "line 2"}, {"c\x00l\x00a\x00i\x00m\x00s\x00:\x00", "line 1: the text looks like UTF-16"},
	} {
		if _, err := parse([]byte(c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: %v", c.content, err)
		}
	}
}

func TestAnyTextSurvivesARewrite(t *testing.T) {
	t.Parallel()
	for _, task := range []string{"yes", "29", "a: b", "# c", "two\n  lines", "'\"\\", "*x", "2026-01-01", "\x1b[0m", "日本語"} {
		f := mustParse(t, "")
		f.Put(Claim{ID: task, Task: task, Files: []string{task, "a,b"}})
		if got := mustParse(t, rewrite(t, f)).Claims()[0]; got.Task != task || got.ID != task || got.Files[0] != task || len(got.Files) != 2 {
			t.Errorf("%q came back as %+v", task, got)
		}
	}
}

func TestReleaseKeepsCommentsAndWhatOtherClaimsShare(t *testing.T) {
	t.Parallel()
	f := mustParse(t, "claims:\n# one\n- &a\n  cc_id: a # two\n  owner: ann\n  files: [x] # three\n- <<: *a\n  cc_id: b\n# four\n")
	f.Release(time.Now(), "", f.Claims()[0])
	out := rewrite(t, f)
	if got := mustParse(t, out).Claims(); len(got) != 1 || got[0].ID != "b" || got[0].Owner != "ann" {
		t.Errorf("claims: %+v", got)
	}
	for _, comment := range []string{"# one", "# two", "# three", "# four"} {
		if !strings.Contains(out, comment) {
			t.Errorf("%q is missing from:\n%s", comment, out)
		}
	}
}

func TestHistoryKeepsTheLastFifty(t *testing.T) {
	t.Parallel()
	f := mustParse(t, "")
	for i := range 60 {
		f.Release(time.Now(), "", f.Put(Claim{ID: fmt.Sprint("c", i)}))
	}
	if done := mustParse(t, rewrite(t, f)).Completed(); len(done) != 50 || done[0].ID != "c10" {
		t.Errorf("got %d, from %v", len(done), done[0])
	}
}
