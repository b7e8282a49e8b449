package setup

import (
	"fmt"
	"slices"
	"strings"
)

// newMagefile is the magefile that init writes.
type newMagefile struct {
	// prefix goes before the targets' names, or is "".
	prefix string
	// useImport takes the targets of the package tasks with mage:import.
	useImport bool
	wrappers  []Wrapper
}

// avoidClashesWith avoids the names that the user's magefiles use. If they use any of
// ourTargets, all our targets get a prefix, and it returns the clashing names.
// Otherwise it drops the wrappers whose names are taken.
func (m *newMagefile) avoidClashesWith(theirs []existingMagefile, ourTargets []string) (clashes []string) {
	free := slices.Clone(m.wrappers)
	for _, file := range theirs {
		clashes = append(clashes, mageClashes(file.source, ourTargets)...)
		free = slices.DeleteFunc(free, func(w Wrapper) bool { return w.takenIn(file.source) })
	}
	if len(clashes) == 0 {
		// A target cannot run without its wrapper, so a type or variable of its name clashes too.
		for _, w := range m.wrappers {
			if w.Importable && !slices.Contains(free, w) {
				clashes = append(clashes, w.function())
			}
		}
	}
	if len(clashes) > 0 {
		m.prefix = importPrefix
		return clashes
	}
	m.wrappers = free
	return nil
}

func (m *newMagefile) source() string {
	var contextImport, mgImport, directive, wrapped string
	if len(m.wrappers) > 0 {
		contextImport = "\t\"context\"\n"
		wrapped = WrapperSource(m.wrappers, m.prefix)
	}
	if len(m.wrappers) > 0 && m.prefix != "" {
		mgImport = "\t\"github.com/magefile/mage/mg\"\n\n"
	}
	if m.useImport {
		directive = "\t//" + strings.TrimSpace("mage:import "+m.prefix) + "\n"
	}
	return fmt.Sprintf(magefileTemplate, contextImport, mgImport, directive, m.prefix) + wrapped
}

const magefileTemplate = `//go:build mage

package main

import (
%s	"os"

%s%s	activework "` + module + `/tasks"
)

// This lets activework's targets take "--force" and an optional name.
func init() { os.Args = activework.Args(os.Args, %q) }
`
