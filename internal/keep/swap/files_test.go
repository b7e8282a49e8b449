package swap

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

func TestWhenANewFileGetsTheOldPermissions(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		old, written fs.FileMode
		want         bool
	}{
		"same":               {0o644, 0o644, false},
		"private":            {0o600, 0o644, true},
		"private executable": {0o700, 0o755, true},
		"becomes executable": {0o600, 0o755, false},
		"was a link":         {fs.ModeSymlink | 0o777, 0o755, false},
	} {
		if got := keepsPermissions(&fileStat{Mode: c.old}, &fileStat{Mode: c.written}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stagedPlan returns a plan that deletes a, replaces b and adds c. Its new files are staged.
func stagedPlan(t *testing.T) *plan {
	t.Helper()
	p := &plan{Move: Move{Path: t.TempDir()}, Aside: t.TempDir()}
	must(t, errors.Join(os.Mkdir(p.newDir(), 0o700), os.Mkdir(p.oldDir(), 0o700)))
	write := func(dir, name, content string) *fileStat {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		stat, err := statFile(dir, name)
		must(t, err)
		return stat
	}
	p.Steps = []step{
		{Path: []byte("a"), Old: write(p.Path, "a", "old")},
		{Path: []byte("b"), Old: write(p.Path, "b", "old"), New: write(p.newDir(), "b", "newer")},
		{Path: []byte("c"), New: write(p.newDir(), "c", "newer")},
	}
	return p
}

func expectFiles(t *testing.T, p *plan, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, step := range p.Steps {
		if content, err := os.ReadFile(filepath.Join(p.Path, string(step.Path))); err == nil {
			got[string(step.Path)] = string(content)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

var quiet = swapper{step: func(string) {}}

func TestMovingFilesCanBeRepeatedAndTakenBack(t *testing.T) {
	t.Parallel()
	p := stagedPlan(t)
	for range 2 {
		must(t, quiet.moveFiles(p))
		expectFiles(t, p, map[string]string{"b": "newer", "c": "newer"})
	}
	for range 2 {
		must(t, p.takeBack())
		expectFiles(t, p, map[string]string{"a": "old", "b": "old"})
	}
}

func TestAFileThatWasWrittenAfterThePlanIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"a", "b", "c"} {
		p := stagedPlan(t)
		must(t, os.WriteFile(filepath.Join(p.Path, name), []byte("the user's"), 0o600))
		if _, stopped := errors.AsType[*Obstacles](quiet.moveFiles(p)); !stopped {
			t.Errorf("%s did not stop the move", name)
		}
		must(t, p.takeBack())
		want := map[string]string{"a": "old", "b": "old"}
		want[name] = "the user's"
		expectFiles(t, p, want)
	}
}
