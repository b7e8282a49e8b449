package setup

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/scripts"
)

const makeInclude = "scripts/activework.mk"

var (
	ourMakeTarget = regexp.MustCompile(`(?m)^aw_args_(\S+) =`)
	makeRule      = regexp.MustCompile(`(?m)^([^\s#:=][^#:=\n]*)::?(?:[^=:]|$)`)
	makeIncludes  = regexp.MustCompile(`(?m)^[ ]*[-s]?include\s+([^#\n]+)`)
)

func (p *plan) make() error {
	p.create(makeInclude, scripts.Make)
	if installed, err := p.read(makeInclude); err != nil {
		return err
	} else if installed != nil && string(installed) != scripts.Make {
		p.Warnings = append(p.Warnings, makeInclude+" differs from this version's; delete it and run init again to replace it")
	}
	name := "Makefile"
	names, err := disk.List(p.root)
	for _, preferred := range []string{"makefile", "GNUmakefile"} {
		if slices.Contains(names, preferred) {
			name = preferred
		}
	}
	before, readErr := p.read(name)
	if err != nil || readErr != nil {
		return fmt.Errorf("read %s: %w", name, cmp.Or(err, readErr))
	}
	theirs, included := p.makeTargets(string(before))
	var clashes []string
	for _, ours := range ourMakeTarget.FindAllStringSubmatch(scripts.Make, -1) {
		if slices.Contains(theirs, ours[1]) {
			clashes = append(clashes, ours[1])
		}
	}
	addition := "include " + makeInclude + "\n"
	if len(clashes) > 0 && !included {
		addition = "AW_SKIP := " + strings.Join(clashes, " ") + "\n" + addition
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s already has %s, and keeps its own; to use activework's, delete yours and its name in AW_SKIP",
			name, strings.Join(clashes, ", ")))
	}
	switch {
	case included:
		addition = ""
	case len(before) > 0 && before[len(before)-1] != '\n':
		addition = "\n\n" + addition
	case len(before) > 0:
		addition = "\n" + addition
	}
	p.extend(name, before, slices.Concat(before, []byte(addition)))
	return nil
}

// makeTargets lists the targets of a Makefile and of the files that it
// includes by name, and reports whether it includes ours.
func (p *plan) makeTargets(makefile string) (targets []string, included bool) {
	for _, include := range makeIncludes.FindAllStringSubmatch(makefile, -1) {
		for _, file := range strings.Fields(include[1]) {
			if strings.HasSuffix(file, makeInclude) {
				included = true
			} else if strings.Contains(file, "$") {
				p.Warnings = append(p.Warnings, "the targets in "+file+" were not checked; list any that clash in AW_SKIP")
			}
			matches, _ := fs.Glob(os.DirFS(p.root), path.Clean(file))
			for _, match := range matches {
				if more, err := p.read(match); err == nil && match != makeInclude {
					makefile += "\n" + string(more)
				}
			}
		}
	}
	for _, rule := range makeRule.FindAllStringSubmatch(makefile, -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	return targets, included
}
