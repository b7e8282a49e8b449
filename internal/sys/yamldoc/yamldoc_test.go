package yamldoc_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/yamldoc"
)

func TestAFileWithNoContentHasNoDocument(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", "# note\n", "---\n", "\xff\xfe"} {
		doc, err := yamldoc.Parse([]byte(content))
		if doc != nil || err != nil {
			t.Errorf("%q: got %v, error %v", content, doc, err)
		}
	}
}

func TestASyntaxErrorQuotesTheLineOfTheMistake(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		content string
		line    int
		quoted  string
	}{
		{"a: b: c\n", 1, "a: b: c"},
		{"a:\n\t- b\n", 2, `\t- b`},
		{"a: b\n\tc: d\n", 2, `\tc: d`},
		{"# one\n# two\nclaims: []\n  - cc_id: a\n", 4, "  - cc_id: a"},
		{"claims: [] # none\n\n- cc_id: a\n", 3, "- cc_id: a"},
		{"claims:\n  - cc_id: a\n  - cc_id: b\n    owner: me\n    task: [Small] fix\n    plan: 1\n", 5, "    task: [Small] fix"},
		{"a: 1\ntask: fix: the form\n", 2, "task: fix: the form"},
		{"a: 1\ntask: @ann", 2, "task: @ann"},
		{"a: 1\ntask: 'it's'\nb: 2\n", 2, "task: 'it's'"},
		{"a: 1\nfiles:\n- *.go\n", 3, "- *.go"},
		{"a: 1\nb: 2\ntask: *urgent\nc: 3\n", 3, "task: *urgent"},
		{"a: 1\ntask: \"fix\nb: 2\nowner: \"me\"\n", 2, `task: "fix`},
		{"task: \"fix\nb: 2\nc: 3\n", 1, `task: "fix`},
		{"a: 1\npath: \"C:\\Users\"\n", 2, `path: "C:\Users"`},
		{"a: [x,\n  y]\nfiles: [a, b\nb: 2\nc: 3\n", 3, "files: [a, b"},
		{"a: 1\nowner me\n\nb: 2\n", 2, "owner me"},
		{"claims:\n- cc_id:a\n  owner: me\n", 3, "  owner: me"},
		{"claims:\n  - cc_id: a\n    task: b\n   owner: me\n# note\n\n\n\nb: 1\n", 4, "   owner: me"},
		{"claims:\n  - cc_id: a\n      owner: me\n", 3, "      owner: me"},
		{"a: 1\r\nb:\r\n  - c\r\n  d: 2\r\n", 4, "  d: 2"},
		{"\xff\xfea\x00:\x00 \x00@\x00", 1, "a: @"},
	} {
		_, err := yamldoc.Parse([]byte(c.content))
		got, ok := errors.AsType[*yamldoc.LineError](err)
		if !ok || got.Line != c.line || !strings.HasSuffix(got.Message, ": `"+c.quoted+"`") {
			t.Errorf("%q: got %v, want line %d and %q", c.content, err, c.line, c.quoted)
		}
	}
}

func TestASyntaxErrorKeepsTheParsersMessage(t *testing.T) {
	t.Parallel()
	const want = "line 2: mapping values are not allowed in this context: `task: fix: the form`"
	if _, err := yamldoc.Parse([]byte("a: 1\ntask: fix: the form\n")); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestOurOwnChecksNameTheLineAndTheCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		content string
		line    int
		cause   string
	}{
		{"- a\n", 1, "top level"},
		{"a: 1\na: 2\n", 2, "already on line 1"},
		{"a: 1\n---\nb: 2\n", 2, "second YAML document"},
		{"a: &x [*x]\n", 1, "alias bomb"},
		{"a: 1\n<<<<<<< HEAD\n", 2, "merge conflict"},
		{"a:\u00a01\n", 1, "no-break space"},
		{"a: 1\nb: caf\xe9\n", 2, "not UTF-8"},
		{"\ufeffa: caf\xe9\n", 1, "not UTF-8"},
		{"\x00\x00\x00\x00", 1, "control characters"},
		{"a\x00:\x00 \x00\xe9\x00", 1, "UTF-16 without a byte order mark"},
		{"\x00a\x00:\x00 \x001", 1, "UTF-16 without a byte order mark"},
	} {
		_, err := yamldoc.Parse([]byte(c.content))
		got, ok := errors.AsType[*yamldoc.LineError](err)
		if !ok || got.Line != c.line || !strings.Contains(got.Message, c.cause) {
			t.Errorf("%q: got %v, want line %d and %q", c.content, err, c.line, c.cause)
		}
	}
}

func TestUTF16ThatIsCutOffIsRefused(t *testing.T) {
	t.Parallel()
	_, err := yamldoc.Parse([]byte("\xff\xfea\x00:\x00 \x00b\x00c"))
	if err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Errorf("got %v", err)
	}
}

func TestTextMayEndInAReplacementCharacter(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"a: \ufffd", "ab: \ufffd", "\xff\xfea\x00:\x00 \x00\xfd\xff"} {
		if _, err := yamldoc.Parse([]byte(content)); err != nil {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestOwnPairsOverrideMergedOnesAndEarlierMergesWin(t *testing.T) {
	t.Parallel()
	doc, err := yamldoc.Parse([]byte("Own-Key: mine\n<<: [{own_key: first, b: first}, {b: second, c: second}]\n"))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for key, value := range yamldoc.Pairs(doc.Content[0]) {
		got[yamldoc.Key(key)] = yamldoc.Text(value)
	}
	want := map[string]string{"own_key": "mine", "b": "first", "c": "second"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestReadFileRefusesFoldersAndHugeFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	huge := filepath.Join(dir, "huge.yaml")
	if err := os.WriteFile(huge, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(huge, 16<<20+1); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{dir: "not a regular file", huge: "too large"} {
		_, err := yamldoc.ReadFile(path)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestTextThatWouldTakeTooMuchMemoryIsRefused(t *testing.T) {
	t.Parallel()
	for _, item := range []string{"1,", "[", "{", "- ", "-\n", "-\r", "-\u0085", "? ", "a:\n", "#\n"} {
		_, err := yamldoc.Parse([]byte("x:\n" + strings.Repeat(item, 600_000)))
		if err == nil || !strings.Contains(err.Error(), "too large") {
			t.Errorf("%q: got %v", item, err)
		}
	}
}

func TestAnEndlessListIsRefused(t *testing.T) {
	t.Parallel()
	_, err := yamldoc.Parse([]byte("claims:\n" + strings.Repeat("- a\n", 100_001)))
	if err == nil || !strings.Contains(err.Error(), "100,000 entries") {
		t.Errorf("got %v", err)
	}
}

func TestTenThousandFullClaimsAreNotTooLarge(t *testing.T) {
	t.Parallel()
	const claim = `  - cc_id: plan-29-fix-the-login-form # A note
    task: "Fix the form: its labels, its errors, and #12"
    plan: 29
    feature: login
    branch: plan-29-fix-the-login-form
    worktree_path: /home/me/app/worktrees/plan-29-fix-the-login-form
    owner: me@laptop
    pid: 12345
    files: [src/a.go, src/b.go, src/c.go, src/d.go, src/e.go, "docs/*.{md,txt}"]
    claimed_at: '2026-01-14T23:00:35Z'
`
	if err := yamldoc.CheckSize([]byte("claims:\n" + strings.Repeat(claim, 10_000))); err != nil {
		t.Error(err)
	}
}

func FuzzParseExplainsOrAcceptsAnyText(f *testing.F) {
	for _, seed := range []string{"a: 1\n", "a: [\n", "a: \"b\nc: \"d\"\n", "%", "a: *b", "a: []\n - b\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, err := yamldoc.Parse(data)
		if mistake, ok := errors.AsType[*yamldoc.LineError](err); ok && mistake.Line < 1 {
			t.Errorf("got %v", err)
		}
	})
}
