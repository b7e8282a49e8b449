package config_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/sys/problem"
)

func load(t *testing.T, content string) (config.Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), config.FileName)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Load(path)
}

func TestAMissingFileGivesTheDefaults(t *testing.T) {
	t.Parallel()
	got, err := config.Load(filepath.Join(t.TempDir(), config.FileName))
	if err != nil || !reflect.DeepEqual(got, config.Default()) {
		t.Errorf("got %+v, error %v", got, err)
	}
}

func TestTheTemplateAndKeysWithNoValueChangeNothing(t *testing.T) {
	t.Parallel()
	for _, content := range []string{config.Template, "rescue_days:\nhooks:\n"} {
		got, err := load(t, content)
		if err != nil || !reflect.DeepEqual(got, config.Default()) {
			t.Errorf("%q: got %+v, error %v", content, got, err)
		}
	}
}

func TestAListOfPatternsReplacesItsDefault(t *testing.T) {
	t.Parallel()
	got, err := load(t, "disposable: dist, out\nprotected_branches: [stable/*]\n")
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"dist", "out"}; !slices.Equal(got.Disposable, want) {
		t.Errorf("disposable: got %q, want %q", got.Disposable, want)
	}
	for branch, want := range map[string]bool{"stable/1": true, "stable/1/fix": true, "develop": false} {
		if got.Protects(branch) != want {
			t.Errorf("%s: want protected to be %t", branch, want)
		}
	}
}

func TestBooleansAreReadInAnyCaseAndInQuotes(t *testing.T) {
	t.Parallel()
	for want, spellings := range map[bool][]string{
		true:  {"true", "yes", "on", "YES", "tRuE", `"true"`, `' On '`, "!!str true"},
		false: {"false", "no", "off", "Off", "fALSE", `"false"`},
	} {
		for _, spelling := range spellings {
			got, err := load(t, "fetch: "+spelling)
			if err != nil || got.Fetch != want {
				t.Errorf("%s: got %t, error %v", spelling, got.Fetch, err)
			}
		}
	}
}

func TestAMistakeNamesTheFileAndItsLineOnce(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"fetch: maybe":              `line 1: fetch: expected true or false, not "maybe"`,
		"fetch: y":                  `line 1: fetch: expected true or false, not "y"`,
		`fetch: "null"`:             `line 1: fetch: expected true or false, not "null"`,
		"fetch: [true]":             `line 1: fetch: expected true or false, not ""`,
		"\ntrunc: main":             `line 2: unknown key "trunc"; the nearest is "trunk"`,
		"keep_size: 2":              `line 1: keep_size: expected a size such as 500MB or 2GB, not "2"`,
		"rescue_days: -1":           `line 1: rescue_days: expected a whole number of days, not "-1"`,
		"worktree_path: wt":         `line 1: worktree_path: the path must contain {name}, as in worktrees/{name}`,
		"disposable: ['[']":         `line 1: disposable: "[" is not a valid pattern`,
		"disposable:\n- a\n- [b]":   `line 3: expected plain text in this list; put the item in quotes`,
		"hooks: make":               `line 1: hooks: expected the keys on_attention, post_create, pre_remove, prepare`,
		"hooks:\n  pre_remove: [a]": `line 2: pre_remove: expected text; put the value in quotes`,
	} {
		_, err := load(t, content)
		if !problem.Is(err, problem.BadConfig) || !strings.HasSuffix(err.Error(), config.FileName+": "+want) {
			t.Errorf("%q\n got: %v\nwant: %s", content, err, want)
		}
	}
}
