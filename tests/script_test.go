//go:build unix

package tests

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs every script under testdata/script. A folder is a subtest,
// so "-run Scripts/remove/husk" runs the scripts in remove/husk.
//
// Each script starts in $REPO, a repository with one commit, and has the
// commands in scriptCommands besides testscript's own.
func TestScripts(t *testing.T) {
	runScriptFolder(t, "testdata/script")
}

func runScriptFolder(t *testing.T, dir string) {
	t.Parallel()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var scripts []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir():
			t.Run(entry.Name(), func(t *testing.T) { runScriptFolder(t, path) })
		case filepath.Ext(path) == ".txtar":
			scripts = append(scripts, path)
		default:
			t.Errorf("%s would never run: a script's name ends in .txtar", path)
		}
	}
	if len(scripts) == 0 {
		return
	}
	if testing.Short() {
		scripts = scripts[:1]
	}
	testscript.Run(t, testscript.Params{
		Files:              scripts,
		Setup:              setUpScript,
		Condition:          scriptCondition,
		Cmds:               scriptCommands,
		RequireUniqueNames: true,
	})
}

func setUpScript(e *testscript.Env) error {
	env, stop, err := prepare(e.WorkDir)
	if err != nil {
		return err
	}
	e.Defer(func() {
		if err := stop(); err != nil {
			e.T().Fatal(err)
		}
	})
	e.Cd = filepath.Join(e.WorkDir, "repo")
	e.Vars = append(e.Vars, env...)
	e.Vars = append(e.Vars, "REPO="+e.Cd, "MODULE="+module)
	return nil
}

// scriptCondition answers [long], [otherfs], [reftable] and [confighooks].
func scriptCondition(name string) (bool, error) {
	switch name {
	case "long":
		return *long, nil
	case "otherfs":
		return otherFilesystem() != "", nil
	case "confighooks":
		usage, _ := exec.Command("git", "hook", "-h").CombinedOutput()
		return strings.Contains(string(usage), "git hook list"), nil
	case "reftable":
		usage, _ := exec.Command("git", "init", "-h").CombinedOutput()
		return strings.Contains(string(usage), "ref-format"), nil
	}
	return false, errors.New("unknown condition " + name)
}
