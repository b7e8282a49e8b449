package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

// FindNearby finds the spec with an id. It looks in this spec's folder, and then in a folder named archive beside or
// inside that folder. An archived spec counts as completed, unless it was cancelled. If no spec is found, the
// result has only the id.
func (s Spec) FindNearby(id string) Spec {
	dir := filepath.Dir(s.Path)
	for _, path := range siblings(s.Path) {
		if idOf(path) != id {
			continue
		}
		if found, err := read(path); err == nil {
			return found
		}
	}
	for _, archive := range []string{filepath.Join(filepath.Dir(dir), "archive"), filepath.Join(dir, "archive")} {
		files, _ := findFiles(archive)
		if i := slices.IndexFunc(files, func(path string) bool { return idOf(path) == id }); i >= 0 {
			found, _ := read(files[i])
			if found.Status != Cancelled {
				found.Status = Completed
			}
			found.ID = id
			return found
		}
	}
	return Spec{ID: id}
}

// siblings lists the specs in the same folder as path.
func siblings(path string) []string {
	names, _ := disk.List(filepath.Dir(path))
	var paths []string
	for _, name := range names {
		if isSpecName(name) && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(filepath.Dir(path), name))
		}
	}
	return paths
}

var memberSuffix = text.Regexp(`^\.\d+$`)

// addMembers makes a group depend on its members: ID.1, ID.2 and so on. It looks for them in the group's folder,
// and among the other paths.
func (s *Spec) addMembers(others []string) {
	for _, path := range append(siblings(s.Path), others...) {
		id := idOf(path)
		if suffix, inGroup := strings.CutPrefix(id, s.ID); inGroup && memberSuffix().MatchString(suffix) && !slices.Contains(s.DependsOn, id) {
			s.DependsOn = append(s.DependsOn, id)
		}
	}
}

// ReadAgain returns the spec of a task that has run. If the file is gone, the result has only the id.
// A file that cannot be read counts as paused, since it may have been meant to cancel the task.
func ReadAgain(path string) (s Spec, found bool) {
	if !disk.Exists(path) {
		return Spec{ID: idOf(path)}, false
	}
	s, err := read(path)
	if err != nil {
		return Spec{ID: idOf(path), Status: Paused, PausedBecause: "its spec cannot be read: " + err.Error()}, true
	}
	if s.IsGroup {
		s.addMembers(nil)
	}
	return s, true
}

// IsClosed reports whether the spec says that it is completed or cancelled.
func (s Spec) IsClosed() bool { return s.Status == Completed || s.Status == Cancelled }
