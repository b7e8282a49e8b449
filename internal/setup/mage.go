package setup

import (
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
	module       = "github.com/activework/activework"
	importPrefix = "aw"
)

const magefile = `//go:build mage

package main

import (
	"os"

	//mage:import%s
	activework "` + module + `/tasks"
)

// This lets activework's targets take "--force" and an optional name.
func init() { os.Args = activework.Args(os.Args, %q) }
`

var (
	mageTag    = regexp.MustCompile(`(?m)^//\s*(go:build|\+build)\s.*\bmage\b`)
	unexported = regexp.MustCompile(`^func [a-z]`)
	mageTarget = regexp.MustCompile(`(?m)(?:^func |")(\w+)(?:\(|":)`) // A function, or a key of Aliases.
)

func (p *plan) mage(ours []string) error {
	dir := "."
	if p.exists("magefiles") {
		dir = "magefiles"
	}
	names, err := disk.List(filepath.Join(p.root, dir))
	if err != nil {
		return err
	}
	var clashes []string
	for _, name := range names {
		if path.Ext(name) != ".go" {
			continue
		}
		source, err := p.read(path.Join(dir, name))
		switch {
		case err != nil:
			return err
		case dir == "." && !mageTag.Match(source):
		case strings.Contains(string(source), `"`+module+`/tasks"`):
			p.create(path.Join(dir, name), "")
			return p.requireModule()
		default:
			for _, target := range mageTarget.FindAllSubmatch(source, -1) {
				if slices.ContainsFunc(ours, func(name string) bool { return strings.EqualFold(name, string(target[1])) }) && !unexported.Match(target[0]) {
					clashes = append(clashes, string(target[1]))
				}
			}
		}
	}
	name, prefix := path.Join(dir, "magefile.go"), ""
	for i := 1; p.exists(name); i++ {
		name = path.Join(dir, "magefile"+strings.Repeat("_activework", i)+".go")
	}
	if len(clashes) > 0 {
		prefix = importPrefix
		p.Warnings = append(p.Warnings, fmt.Sprintf("your magefile has %s, so activework's targets get a prefix: mage %s:worktree", strings.Join(clashes, ", "), prefix))
	}
	p.create(name, fmt.Sprintf(magefile, strings.TrimRight(" "+prefix, " "), prefix))
	return p.requireModule()
}

// requireModule says how to make the import resolve. The module is not
// published, so it comes from a clone.
func (p *plan) requireModule() error {
	goMod, err := p.read("go.mod")
	if err != nil || strings.Contains(string(goMod), module) {
		return err
	}
	if goMod == nil {
		p.Next = append(p.Next, problem.Shell("Mage needs a Go module", "go", "mod", "init", "tools"))
	}
	source := problem.Shell("point it at your clone", "go", "mod", "edit", "-replace="+module+"="+sourceDir())
	if _, version, cached := strings.Cut(filepath.Base(sourceDir()), "@"); cached { // This program was installed by module path.
		source = problem.Shell("require activework", "env", "GOPRIVATE="+path.Dir(module), "go", "get", module+"@"+version)
	}
	p.Next = append(p.Next, source,
		problem.Shell("add go tool mage", "go", "mod", "edit", "-tool=github.com/magefile/mage"),
		problem.Shell("fetch the rest", "go", "mod", "tidy"))
	return nil
}

// sourceDir is the clone that this program was built from, if it is still there.
func sourceDir() string {
	_, file, _, _ := runtime.Caller(0)
	if root := filepath.Join(file, "..", "..", ".."); filepath.IsAbs(root) && disk.Exists(filepath.Join(root, "go.mod")) {
		return root
	}
	return "../activework"
}
