package claimfile

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"gopkg.in/yaml.v3"
)

// notesIn returns the value of the key "notes", as another program would read it.
func notesIn(content string) (any, error) {
	var file struct{ Notes any }
	err := yaml.Unmarshal([]byte(content), &file)
	return file.Notes, err
}

// checkNotesSurvive claims, releases and claims again, and returns the file's last text.
func checkNotesSurvive(t *testing.T, original string) string {
	t.Helper()
	want, err := notesIn(original)
	if err != nil {
		t.Fatalf("%q: %v", original, err)
	}
	content := original
	for range 3 {
		f := mustParse(t, content)
		if len(f.Claims()) == 0 {
			f.Put(Claim{ID: "a"})
		} else {
			f.Release(time.Now(), "", f.Claims()[0])
		}
		content = rewrite(t, f)
		got, err := notesIn(content)
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q became %q: got %#v, want %#v, error %v", original, content, got, want, err)
		}
	}
	return content
}

func TestARewriteChangesNoOtherValue(t *testing.T) {
	t.Parallel()
	for _, notes := range []string{
		">\n  first\n    indented", ">+\n  kept\n\n", "|2\n    indented\n  less", "|\n\n  after a blank",
		"\n- |2\n    indented\n  less", "one\n\n  two", "'one\n\n  two'", "! 12", "!mine >\n  a\n   b",
		"{a, b: , c: ~}", "[2026-01-14T23:00:35Z, 2026-01-14, http://a/b, 0x10, 1_000, 1e3, yes]",
		"\n  ? \n  : empty key", "!!binary aGk=", `"\L a \N b"`, "[&x a, *x]", "😀",
	} {
		checkNotesSurvive(t, "notes: "+notes+"\nclaims: []\n")
	}
}

func TestOnlyTextThatWouldChangeLosesItsStyle(t *testing.T) {
	t.Parallel()
	got := checkNotesSurvive(t, "notes:\n  a: >\n    plain\n  b: >\n    first\n      indented\n")
	if !strings.Contains(got, "a: >\n") || !strings.Contains(got, "b: |\n    first\n      indented\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestRandomBlocksOfTextSurviveARewrite(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 500 {
		content := "notes:\n" + pick("- ", "  key: ", "- key: ", "- - ") + pick(">", "|") + pick("", "+", "-", "2", "2+") + pick("", " # note") + "\n"
		for range random.IntN(5) {
			content += "    " + pick("", "a", "a b", "  a", "\ta", "a ", "# a", "- a", "a: b") + "\n"
		}
		if _, err := notesIn(content); err == nil {
			checkNotesSurvive(t, content)
		}
	}
}
