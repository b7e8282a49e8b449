package internal_test

import (
	"go/parser"
	"go/token"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

const ourImports = "github.com/activework/activework/internal/"

// layers lists the packages from the top down. A package imports only from its
// own layer and those below. A folder stands for all of its packages that are not listed by name.
var layers = []struct {
	name     string
	packages []string
}{
	{"tools", []string{"dev"}},
	{"front", []string{"front"}},
	{"commands", []string{
		"work/runner", "agents/agenthook", "agents/check", "agents/conflicts", "agents/live", "branch/syncing", "branch/merge", "branch/publish",
		"worktree/create", "worktree/remove", "worktree/cleanup", "worktree/status", "worktree/doctor", "worktree/warm", "worktree/scratch", "worktree/hook",
		"worktree/rename", "worktree/diff",
		"keep/restore", "keep/undo", "keep/upkeep", "claims/claim", "claims/share", "repo/migrate",
	}},
	{"repository", []string{
		"repo/txn", "repo/view", "repo/workspace", "repo/journal", "repo/result", "branch/lineage", "branch/trunk", "worktree/inspect", "keep/swap",
	}},
	{"stores", []string{"work", "agents", "branch", "worktree", "keep", "claims", "repo"}},
	{"system", []string{"sys"}},
}

// restricted says who alone may import some packages.
var restricted = map[string][]string{
	// The package tasks runs the magefile again, to learn its targets.
	"os/exec":                    {"sys/git", "sys/shell", "dev", "tasks"},
	"github.com/bitfield/script": {"sys/git", "sys/shell", "dev"},
	// Only cmd/aw imports these, or every magefile would depend on them.
	ourImports + "front/mcp": nil,
	ourImports + "front/tui": nil,
}

func layerOf(t *testing.T, pkg string) int {
	t.Helper()
	for _, name := range []string{pkg, path.Dir(pkg)} {
		for i, layer := range layers {
			if slices.Contains(layer.packages, name) {
				return i
			}
		}
	}
	t.Fatalf("%s is in no layer", pkg)
	return 0
}

func TestImportsRunOneWay(t *testing.T) {
	files, err := doublestar.Glob(os.DirFS(".."), "{internal/*/*,tasks}/*.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no source: %v", err)
	}
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), "../"+file, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range parsed.Imports {
			checkImport(t, file, strings.Trim(spec.Path.Value, `"`))
		}
	}
}

func checkImport(t *testing.T, file, imported string) {
	t.Helper()
	pkg, isInternal := strings.CutPrefix(path.Dir(file), "internal/")
	if allowed, isRestricted := restricted[imported]; isRestricted && !slices.Contains(allowed, pkg) && !slices.Contains(allowed, path.Dir(pkg)) {
		t.Errorf("%s may not import %s", file, imported)
	}
	other, isOurs := strings.CutPrefix(imported, ourImports)
	if !isOurs || !isInternal {
		return
	}
	if own, theirs := layerOf(t, pkg), layerOf(t, other); theirs < own {
		t.Errorf("%s is among the %s, and may not import %s from the %s", file, layers[own].name, other, layers[theirs].name)
	}
}
