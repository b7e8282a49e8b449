package setup

import (
	"bytes"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/problem"
)

// mageModule says which Go module a magefile belongs to.
type mageModule int

const (
	// newModule is one at the root, which the user has yet to make and which serves only Mage.
	newModule mageModule = iota
	// separateModule is one in mageFolder.
	separateModule
	// applicationModule is the one at the root. Its go.mod must work on every machine.
	applicationModule
)

// mageHome is where our magefile goes.
type mageHome struct {
	dir    string
	module mageModule
}

const goVersionLine = "go 1.26.0\n"

// chooseMageHome keeps our magefile out of the application's module, unless that
// has magefiles already, or requires us. dir is the folder that Mage reads now.
func (p *plan) chooseMageHome(dir string, hasMagefiles bool) (mageHome, error) {
	if dir == mageFolder && p.exists(path.Join(mageFolder, "go.mod")) {
		return mageHome{mageFolder, separateModule}, nil
	}
	if !p.exists("go.mod") {
		return mageHome{dir, newModule}, nil
	}
	required, err := p.requiresUs(".")
	if hasMagefiles || required {
		return mageHome{dir, applicationModule}, err
	}
	return mageHome{mageFolder, separateModule}, err
}

// requiresUs reports whether the go.mod in dir names our module.
func (p *plan) requiresUs(dir string) (bool, error) {
	goMod, err := p.read(path.Join(dir, "go.mod"))
	return bytes.Contains(goMod, []byte(module)), err
}

// addSeparateModule plans the files that hide mageFolder from the application's go commands.
func (p *plan) addSeparateModule() {
	goMod := path.Join(mageFolder, "go.mod")
	if p.exists(goMod) {
		return
	}
	p.create(goMod, "module "+mageFolder+"\n\n"+goVersionLine)
	// Go would otherwise look our module up in the application's workspace.
	if p.exists("go.work") {
		p.create(path.Join(mageFolder, "go.work"), goVersionLine+"\nuse .\n")
	}
}

// suggestModuleSteps lists the commands that make the magefile's import
// resolve, unless its go.mod has our module already.
func (p *plan) suggestModuleSteps(home mageHome) error {
	moduleDir := "."
	if home.module == separateModule {
		moduleDir = mageFolder
	}
	required, err := p.requiresUs(moduleDir)
	if err != nil || required {
		return err
	}
	if home.module == newModule {
		p.Next = append(p.Next, home.goHint("Mage needs a Go module", "mod", "init", "tools"))
	}
	p.Next = append(p.Next, p.requireHints(home)...)
	if home.module != separateModule {
		p.Next = append(p.Next, home.goHint("add go tool mage", "mod", "edit", "-tool=github.com/magefile/mage"))
	}
	p.Next = append(p.Next, home.goHint("fetch the rest", "mod", "tidy"))
	return nil
}

// requireHints returns the commands that get our module from where this
// program came from: a clone, or a version in Go's module cache.
func (p *plan) requireHints(home mageHome) []problem.Hint {
	source := p.sourceDir()
	if _, version, inModuleCache := strings.Cut(filepath.Base(source), "@"); inModuleCache {
		return []problem.Hint{home.getHint(version)}
	}
	if home.module == applicationModule {
		redirect := problem.Shell("point git at your clone", "git", "config", "--global", "url."+source+".insteadOf", "https://"+module)
		return []problem.Hint{redirect, home.getHint("latest")}
	}
	return []problem.Hint{home.goHint("point it at your clone", "mod", "edit", "-replace="+module+"="+source)}
}

// getHint returns the command that requires a version of our module.
func (h mageHome) getHint(version string) problem.Hint {
	args := append([]string{"GOPRIVATE=" + path.Dir(module), "go"}, h.goArgs("get", module+"@"+version)...)
	return problem.Shell("require activework", "env", args...)
}

func (h mageHome) goHint(label string, args ...string) problem.Hint {
	return problem.Shell(label, "go", h.goArgs(args...)...)
}

// goArgs makes the arguments of a go command apply to the magefile's module.
func (h mageHome) goArgs(args ...string) []string {
	if h.module == separateModule {
		return append([]string{"-C", mageFolder}, args...)
	}
	return args
}

// sourceDir returns the folder that this program was built from. If that is
// gone or unknown, it returns a likely place for a clone.
func (p *plan) sourceDir() string {
	_, thisFile, _, _ := runtime.Caller(0)
	root := filepath.Join(thisFile, "..", "..", "..")
	if filepath.IsAbs(root) && disk.Exists(filepath.Join(root, "go.mod")) {
		return root
	}
	return filepath.Join(p.root, "..", "activework")
}
