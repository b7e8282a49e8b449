package spec

import (
	"slices"
	"strings"
)

// sortByDependency puts each spec after its dependencies, and otherwise keeps the order. It
// ignores a dependency that is not among specs.
func sortByDependency(specs []Spec) ([]Spec, error) {
	s := sorter{byID: map[string]Spec{}, placed: map[string]bool{}}
	for _, spec := range specs {
		s.byID[spec.ID] = spec
	}
	for _, spec := range specs {
		if err := s.place(spec, nil); err != nil {
			return nil, err
		}
	}
	return s.sorted, nil
}

type sorter struct {
	byID   map[string]Spec
	sorted []Spec
	// placed has the ids that are in sorted.
	placed map[string]bool
}

// place appends a spec after its dependencies. Waiting lists the paths of the specs that led
// to this spec, so that a cycle can be found.
func (s *sorter) place(spec Spec, waiting []string) error {
	if s.placed[spec.ID] {
		return nil
	}
	cycleStart := slices.Index(waiting, spec.Path)
	waiting = append(waiting, spec.Path)
	if cycleStart >= 0 {
		return invalid("dependency cycle: %s", strings.Join(waiting[cycleStart:], " -> "))
	}
	for _, id := range spec.DependsOn {
		dependency, known := s.byID[id]
		if !known {
			continue
		}
		if err := s.place(dependency, waiting); err != nil {
			return err
		}
	}
	s.placed[spec.ID] = true
	s.sorted = append(s.sorted, spec)
	return nil
}
