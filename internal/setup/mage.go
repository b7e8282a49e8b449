package setup

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/problem"
)

const (
	module = "github.com/activework/activework"
	// importPrefix goes before our targets' names when they clash with the user's.
	importPrefix = "aw"
)

// magefileSource returns a magefile with our targets, under a prefix or for "" none.
func magefileSource(prefix string, wrappers []Wrapper) string {
	var contextImport, mgImport, wrapped string
	if len(wrappers) > 0 {
		contextImport = "\t\"context\"\n"
		wrapped = WrapperSource(wrappers, prefix)
	}
	if len(wrappers) > 0 && prefix != "" {
		mgImport = "\t\"github.com/magefile/mage/mg\"\n\n"
	}
	return fmt.Sprintf(magefileTemplate, contextImport, mgImport, strings.TrimSpace("mage:import "+prefix), prefix) + wrapped
}

const magefileTemplate = `//go:build mage

package main

import (
%s	"os"

%s	//%s
	activework "` + module + `/tasks"
)

// This lets activework's targets take "--force" and an optional name.
func init() { os.Args = activework.Args(os.Args, %q) }
`

var (
	mageBuildTag = regexp.MustCompile(`(?m)^//\s*(go:build|\+build)\s.*\bmage\b`)
	// mageTarget finds the name of a function, or a key of Aliases.
	mageTarget     = regexp.MustCompile(`(?m)(?:^func |")(\w+)(?:\(|":)`)
	unexportedFunc = regexp.MustCompile(`^func [a-z]`)
)

// addMage plans a magefile that imports our targets, unless one does already.
func (p *plan) addMage(ourTargets []string, wrappers []Wrapper) error {
	dir := "."
	if p.exists("magefiles") {
		dir = "magefiles"
	}
	names, err := disk.List(filepath.Join(p.root, dir))
	if err != nil {
		return err
	}
	var clashes []string
	free := wrappers
	for _, name := range names {
		if path.Ext(name) != ".go" {
			continue
		}
		file := path.Join(dir, name)
		source, err := p.read(file)
		if err != nil {
			return err
		}
		// In the magefiles folder, Mage needs no build tag.
		if dir == "." && !mageBuildTag.Match(source) {
			continue
		}
		if bytes.Contains(source, []byte(`"`+module+`/tasks"`)) {
			p.keep(file)
			return p.suggestModuleSteps()
		}
		clashes = append(clashes, mageClashes(source, ourTargets)...)
		free = withoutTaken(free, source)
	}

	content := magefileSource("", free)
	if len(clashes) > 0 {
		content = magefileSource(importPrefix, wrappers)
		p.warn("your magefile has %s, so activework's targets get a prefix: mage %s:worktree", strings.Join(clashes, ", "), importPrefix)
	}
	p.create(p.freeMagefileName(dir), content)
	return p.suggestModuleSteps()
}

// mageClashes returns the targets and aliases of a magefile that have the name
// of one of ours. Mage ignores case.
func mageClashes(source []byte, ourTargets []string) []string {
	var clashes []string
	for _, match := range mageTarget.FindAllSubmatch(source, -1) {
		if unexportedFunc.Match(match[0]) {
			continue
		}
		theirs := string(match[1])
		sameName := func(ours string) bool { return strings.EqualFold(ours, theirs) }
		if slices.ContainsFunc(ourTargets, sameName) {
			clashes = append(clashes, theirs)
		}
	}
	return clashes
}

// freeMagefileName returns a path in dir that no file has yet.
func (p *plan) freeMagefileName(dir string) string {
	stem := path.Join(dir, "magefile")
	for p.exists(stem + ".go") {
		stem += "_activework"
	}
	return stem + ".go"
}

// suggestModuleSteps lists the commands that make the magefile's import
// resolve, unless go.mod has our module already.
func (p *plan) suggestModuleSteps() error {
	goMod, err := p.read("go.mod")
	if err != nil {
		return err
	}
	if bytes.Contains(goMod, []byte(module)) {
		return nil
	}
	if goMod == nil {
		p.Next = append(p.Next, problem.Shell("Mage needs a Go module", "go", "mod", "init", "tools"))
	}
	p.Next = append(p.Next,
		requireModuleHint(),
		problem.Shell("add go tool mage", "go", "mod", "edit", "-tool=github.com/magefile/mage"),
		problem.Shell("fetch the rest", "go", "mod", "tidy"))
	return nil
}

// requireModuleHint returns the command that gets our module from where this
// program came from: a clone, or a version in Go's module cache.
func requireModuleHint() problem.Hint {
	source := sourceDir()
	_, version, inModuleCache := strings.Cut(filepath.Base(source), "@")
	if inModuleCache {
		return problem.Shell("require activework", "env", "GOPRIVATE="+path.Dir(module), "go", "get", module+"@"+version)
	}
	return problem.Shell("point it at your clone", "go", "mod", "edit", "-replace="+module+"="+source)
}

// sourceDir returns the folder that this program was built from. If that is
// gone or unknown, it returns a likely place for a clone.
func sourceDir() string {
	_, thisFile, _, _ := runtime.Caller(0)
	root := filepath.Join(thisFile, "..", "..", "..")
	if filepath.IsAbs(root) && disk.Exists(filepath.Join(root, "go.mod")) {
		return root
	}
	return "../activework"
}
