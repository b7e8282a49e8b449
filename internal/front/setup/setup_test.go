package setup_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/front/setup"
)

// checkoutWith returns a new folder that holds the files, by their relative paths.
func checkoutWith(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for rel, content := range files {
		path := filepath.Join(root, rel)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func mustInit(t *testing.T, root string, opts setup.Options) setup.Result {
	t.Helper()
	result, err := setup.Init(t.Context(), root, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func read(t *testing.T, root, rel string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(root, rel))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestASecondInitChangesNothing(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	everything := setup.Options{Make: true, Mage: true, Claude: true}
	first := mustInit(t, root, everything)
	second := mustInit(t, root, everything)
	if len(second.Created) > 0 || len(second.Updated) > 0 || len(second.Unchanged) != len(first.Created) {
		t.Errorf("first: %+v\nsecond: %+v", first, second)
	}
}

func TestAMakefileKeepsItsOwnTargetsAndThoseItIncludes(t *testing.T) {
	t.Parallel()
	root := checkoutWith(t, map[string]string{"GNUmakefile": "include *.mk", "more.mk": "release:\n"})
	result := mustInit(t, root, setup.Options{Make: true})
	want := "include *.mk\n\nAW_SKIP := release\ninclude scripts/activework.mk\n"
	if got := read(t, root, "GNUmakefile"); got != want || len(result.Warnings) != 1 {
		t.Errorf("got %q, warnings %q", got, result.Warnings)
	}
}

func TestMageTargetsGetAPrefixOnlyWhenOneClashes(t *testing.T) {
	t.Parallel()
	for theirs, want := range map[string]string{
		"func Status() {}": "//mage:import aw\n",
		"func status() {}": "//mage:import\n",
	} {
		root := checkoutWith(t, map[string]string{"magefile.go": "//go:build mage\n\npackage main\n\n" + theirs})
		mustInit(t, root, setup.Options{Mage: true, Targets: []string{"status"}})
		if got := read(t, root, "magefile_activework.go"); !strings.Contains(got, want) {
			t.Errorf("next to %q:\n%s", theirs, got)
		}
	}
}

func TestOnlyAModuleThatServesMageAloneIsGivenAReplace(t *testing.T) {
	t.Parallel()
	const app, theirs = "module example.com/app\n", "//go:build mage\n\npackage main\n"
	for _, c := range []struct {
		files       map[string]string
		wantFile    string
		wantReplace bool
	}{
		{map[string]string{}, "magefile.go", true},
		{map[string]string{"go.mod": app}, "magefiles/magefile.go", true},
		{map[string]string{"go.mod": app, "magefiles/go.mod": "module m\n", "magefiles/a.go": theirs}, "magefiles/magefile.go", true},
		{map[string]string{"go.mod": app, "magefiles/a.go": theirs}, "magefiles/magefile.go", false},
		{map[string]string{"go.mod": app, "a.go": theirs}, "magefile.go", false},
		{map[string]string{"go.mod": app, "a.go": theirs, "magefiles/a.go": theirs}, "magefile.go", false},
	} {
		result := mustInit(t, checkoutWith(t, c.files), setup.Options{Mage: true, ModuleSource: setup.ModuleSource{Dir: "/clone", IsClone: true}})
		replaces := strings.Contains(fmt.Sprint(result.Next), "-replace")
		if !slices.Contains(result.Created, c.wantFile) || replaces != c.wantReplace {
			t.Errorf("with %q: %+v", c.files, result)
		}
	}
}

func TestAWrappedTargetGetsAPrefixWhenATypeHasItsName(t *testing.T) {
	t.Parallel()
	root := checkoutWith(t, map[string]string{"magefiles/go.mod": "module m\n", "magefiles/a.go": "package main\n\ntype Status int\n"})
	status := setup.Wrapper{Command: "status", Target: "status", Summary: "Show it", Importable: true}
	mustInit(t, root, setup.Options{Mage: true, Targets: []string{"status"}, Wrappers: []setup.Wrapper{status}})
	if got := read(t, root, "magefiles/magefile.go"); !strings.Contains(got, "func (Aw) Status(") {
		t.Errorf("got:\n%s", got)
	}
}

func TestMageStepsNameOnlyASourceThatServes(t *testing.T) {
	t.Parallel()
	inApplication := map[string]string{"go.mod": "module example.com/app\n", "a.go": "//go:build mage\n\npackage main\n"}
	const askForClone = "[{once the clone is there init"
	for _, c := range []struct {
		files  map[string]string
		source setup.ModuleSource
		want   string
	}{
		{nil, setup.ModuleSource{Dir: "/source"}, "activework=/source"},
		{nil, setup.ModuleSource{Version: "v1.2.3"}, "activework@v1.2.3"},
		{nil, setup.ModuleSource{}, askForClone},
		{inApplication, setup.ModuleSource{Dir: "/source", IsClone: true}, "url./source.insteadOf"},
		{inApplication, setup.ModuleSource{Dir: "/source", Version: "latest"}, "activework@latest"},
		{inApplication, setup.ModuleSource{Dir: "/source"}, askForClone},
	} {
		result := mustInit(t, checkoutWith(t, c.files), setup.Options{Mage: true, ModuleSource: c.source})
		if !strings.Contains(fmt.Sprint(result.Next), c.want) {
			t.Errorf("%+v: want %q in %v", c.source, c.want, result.Next)
		}
	}
}
