package yamldoc_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/yamldoc"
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

func TestAMistakeIsALineErrorThatNamesItsCause(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		content string
		line    int
		cause   string
	}{
		{"a: b: c\n", 1, "mapping values"},
		{"a:\n\t- b\n", 2, "a tab in the indentation"},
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
