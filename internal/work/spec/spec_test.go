package spec_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/work/spec"
)

func load(t *testing.T, namesAndContents ...string) ([]spec.Spec, error) {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(namesAndContents); i += 2 {
		path := filepath.Join(dir, namesAndContents[i])
		_ = os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, []byte(namesAndContents[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return spec.Load(dir, []string{"."})
}

func TestMessySpecsAreRead(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ content, want string }{
		{"", " [] []"},
		{"---\nJust prose.\n---\n", " [] []"},
		{"\ufeff---\r\nStatus: Canceled\r\ndepends_on: 001\r\nother: {a: b}\r\n---\r\nBody\r\n---\r\nstatus: x\r\n", "cancelled [001] []"},
		{"---\ndepends_on: specs/b.md, c\ntarget_files: src/a.go, Makefile\n---\n", " [b c] [src/a.go Makefile]"},
		{"---\ntarget_files:\n- `src/a.go` (new): add it\n- **/*.md\n- the tests in tests/unit, e.g. x_test.go.\n- TBD\ndepends_on: [b]\n---\n", " [b] [src/a.go **/*.md tests/unit x_test.go]"},
		{"---\ndependsOn: [b]\ndepends-on: c\ndependencies: [b, d]\n---\n", " [b c d] []"},
		{"---\nneeds: []\nfiles:\nafter: none\n---\n", " [] []"},
		{"---\nstatus: done\nneeds: [b]\n---\n", "completed [] []"},
		{"# Title\n**Depends on:** none\n**Status:** Draft\n", " [] []"},
		{"# Title\n```yaml\nweb:\n  depends_on: [db]\n```\n", " [] []"},
		{"---\nstatus: compelted\n---\n", "paused [] []"},
		{"---\ntarget_files: [`a.go`, `b c.go`]\ndepends_on: none\n---\n", " [] [a.go b c.go]"},
		{"---\ntarget_files:\n  - src/a.go: add a thing\n  - whatever else is needed\n---\n", " [] [src/a.go]"},
	} {
		specs, err := load(t, "a.md", c.content, "README.md", "", ".hidden/x.md", "", "notes.txt", "")
		if err != nil || len(specs) != 1 {
			t.Errorf("%q: %v, %d specs", c.content, err, len(specs))
		} else if got := fmt.Sprint(specs[0].Status, " ", specs[0].DependsOn, specs[0].TargetFiles); got != c.want {
			t.Errorf("%q\n got: %s\nwant: %s", c.content, got, c.want)
		}
	}
}

func TestBadSpecsAreErrorsThatNameTheFile(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{"a.md", "---\nx: 1\n  y: 2\n---\n"}, "a.md: line 3"},
		{[]string{"a.md", "---\ntarget_files: [a, b\n---\n"}, "a.md: line"},
		{[]string{"a.md", "---\nstatus: completed\n"}, "a.md: line 1"},
		{[]string{"a.md", "---\ndepends_on: {b: c}\n---\n"}, "a.md: line 2"},
		{[]string{"a.md", "-\x00-\x00-\x00\n\x00"}, "a.md: line 1: the text looks like UTF-16"},
		{[]string{"a.md", "---\nneeds: [b]\n---\n"}, "a.md: line 2: the key needs is not read: write depends_on"},
		{[]string{"a.md", "---\ndependenceis: b\n---\n"}, "write depends_on"},
		{[]string{"a.md", "---\ntargetFiles:\n- a.go\n---\n"}, "write target_files"},
		{[]string{"a.md", "---\nstate: done\n---\n"}, "write status"},
		{[]string{"a.md", "---\napprovl: {required: true}\n---\n"}, "write approval"},
		{[]string{"a.md", "# Title\n---\nstatus: completed\n---\n"}, "a.md: line 3: status counts only in front matter"},
		{[]string{"a.md", "# Title\nDepends on:\n\n- b\n"}, "a.md: line 2: Depends on counts only"},
		{[]string{"a.md", "", "more/a.md", ""}, "duplicate id"},
		{[]string{"a.md", "---\ndepends_on: b\n---\n", "b.md", "---\ndepends_on: a\n---\n"}, "b.md -> "},
		{[]string{"a.md", "---\ndepends_on: a\n---\n"}, "cycle"},
	} {
		if _, err := load(t, c.files...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: %v", c.files, err)
		}
	}
}

func TestTheTitleIsTheFirstHeadingOutsideCode(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"```sh\n# comment\n```\n# Title\n":           "Title",
		"```sh\r\n# comment\r\n```\r\n# Title\r\n":   "Title",
		"~~~\n```\n# comment\n~~~\n# Title\n":        "Title",
		"````\n```\n# comment\n```\n````\n# Title\n": "Title",
		"```inline``` code\n# Title\n":               "Title",
		"```\n# comment\n":                           "",
	} {
		specs, err := load(t, "a.md", content)
		if err != nil || specs[0].Title != want {
			t.Errorf("%q: got %+v, %v, want the title %q", content, specs, err, want)
		}
	}
}
