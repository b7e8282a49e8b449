package setup

import (
	"bytes"
	"path"

	"github.com/activework/activework/internal/sys/problem"
)

// mageModule says which Go module a magefile belongs to.
type mageModule int

const (
	// newModule is a module at the root, only for Mage, which the user still has to create.
	newModule mageModule = iota
	// separateModule is a module in mageFolder.
	separateModule
	// applicationModule is the application's own module, at the root. Its go.mod must work on every machine.
	applicationModule
)

// mageHome is where our magefile goes.
type mageHome struct {
	dir    string
	module mageModule
}

const goVersionLine = "go 1.26.0\n"

// chooseMageHome keeps our magefile out of the application's module, unless that module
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

// planModuleSteps lists the commands that make the magefile's import
// resolve, unless its go.mod has our module already.
func (p *plan) planModuleSteps(home mageHome, source ModuleSource) error {
	moduleDir := "."
	if home.module == separateModule {
		moduleDir = mageFolder
	}
	required, err := p.requiresUs(moduleDir)
	if err != nil || required {
		return err
	}
	require := home.requireHints(source)
	if len(require) == 0 {
		p.warn("the magefile needs a clone of activework, and this build knows of none: clone it to %s", cloneBeside(p.root))
		p.Next = append(p.Next, problem.Run("once the clone is there", "init", "--mage"))
		return nil
	}
	if home.module == newModule {
		p.moduleSteps = append(p.moduleSteps, home.goHint("Mage needs a Go module", "mod", "init", "tools"))
	}
	p.moduleSteps = append(p.moduleSteps, require...)
	if home.module != separateModule {
		p.moduleSteps = append(p.moduleSteps, home.goHint("add go tool mage", "mod", "edit", "-tool=github.com/magefile/mage"))
	}
	p.moduleSteps = append(p.moduleSteps, home.goHint("fetch the rest", "mod", "tidy"))
	return nil
}

// requireHints returns the commands that get our module from its source, or none if no command can.
func (h mageHome) requireHints(source ModuleSource) []problem.Hint {
	switch {
	case source.Dir != "" && h.module != applicationModule:
		return []problem.Hint{h.goHint("point it at your clone", "mod", "edit", "-replace="+module+"="+source.Dir)}
	case source.Version != "":
		return []problem.Hint{h.getHint(source.Version)}
	case source.IsClone:
		redirect := problem.Shell("point git at your clone", "git", "config", "--global", "url."+source.Dir+".insteadOf", moduleURL)
		return []problem.Hint{redirect, h.getHint("latest")}
	}
	return nil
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
