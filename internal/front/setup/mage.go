package setup

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

const (
	module = "github.com/activework/activework"
	// importPrefix goes before our targets' names when they clash with the user's.
	importPrefix = "aw"
	// mageFolder is where Mage looks when the root has no magefile.
	mageFolder = "magefiles"
)

var (
	mageBuildTag = text.Regexp(`(?m)^//\s*(go:build|\+build)\s.*\bmage\b`)
	// mageTarget finds the name of a function, or a key of Aliases.
	mageTarget     = text.Regexp(`(?m)(?:^func |")(\w+)(?:\(|":)`)
	unexportedFunc = text.Regexp(`^func [a-z]`)
)

// addMage plans a magefile with our targets, unless a magefile has them already.
func (p *plan) addMage(opts Options) error {
	dir, theirs, err := p.findMagefiles()
	if err != nil {
		return fmt.Errorf("read the magefiles: %w", err)
	}
	home, err := p.chooseMageHome(dir, len(theirs) > 0)
	if err != nil {
		return fmt.Errorf("read go.mod: %w", err)
	}
	if i := slices.IndexFunc(theirs, existingMagefile.hasOurTargets); i >= 0 {
		p.keep(theirs[i].path)
		return p.planModuleSteps(home, opts.ModuleSource)
	}

	// Mage resolves a mage:import in the folder where it was started, and so in the wrong module.
	ours := newMagefile{useImport: home.module != separateModule, wrappers: opts.Wrappers}
	if ours.useImport {
		ours.wrappers = NotImportable(opts.Wrappers)
	}
	if clashes := ours.avoidClashesWith(theirs, opts.Targets); len(clashes) > 0 {
		p.warn("your magefile has %s, so activework's targets get a prefix: mage %s:worktree", strings.Join(clashes, ", "), importPrefix)
	}
	p.create(p.freeMagefileName(home.dir), ours.source())
	if home.module == separateModule {
		p.addSeparateModule()
	}
	return p.planModuleSteps(home, opts.ModuleSource)
}

// existingMagefile is a magefile that the repository has already.
type existingMagefile struct {
	// path is relative to the root.
	path   string
	source []byte
}

func (m existingMagefile) hasOurTargets() bool {
	return bytes.Contains(m.source, []byte(`"`+module+`/tasks"`))
}

// findMagefiles returns the folder that Mage would read, and the magefiles in it.
func (p *plan) findMagefiles() (dir string, found []existingMagefile, err error) {
	found, err = p.magefilesIn(".")
	if err != nil || len(found) > 0 || !p.exists(mageFolder) {
		return ".", found, err
	}
	found, err = p.magefilesIn(mageFolder)
	return mageFolder, found, err
}

func (p *plan) magefilesIn(dir string) ([]existingMagefile, error) {
	names, err := disk.List(filepath.Join(p.root, dir))
	if err != nil {
		return nil, err
	}
	var found []existingMagefile
	for _, name := range names {
		if path.Ext(name) != ".go" {
			continue
		}
		file := path.Join(dir, name)
		source, err := p.read(file)
		if err != nil {
			return nil, err
		}
		// In its own folder, a magefile needs no build tag.
		if dir == mageFolder || mageBuildTag().Match(source) {
			found = append(found, existingMagefile{path: file, source: source})
		}
	}
	return found, nil
}

// mageClashes returns the targets and aliases of a magefile that have the name
// of one of ours. Mage ignores case.
func mageClashes(source []byte, ourTargets []string) []string {
	var clashes []string
	for _, match := range mageTarget().FindAllSubmatch(source, -1) {
		if unexportedFunc().Match(match[0]) {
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
