package runner

import (
	"path"

	"github.com/activework/activework/internal/repo/view"
)

// among returns the paths that are also in others.
func among(paths, others []string) []string {
	known := map[string]bool{}
	for _, other := range others {
		known[other] = true
	}
	return view.Select(paths, func(path string) bool { return known[path] })
}

// without returns the paths that are neither among others nor inside a folder among others.
func without(paths, others []string) []string {
	known := map[string]bool{}
	for _, other := range others {
		known[other] = true
	}
	return view.Select(paths, func(file string) bool {
		for above := path.Clean(file); above != "."; above = path.Dir(above) {
			if known[above] {
				return false
			}
		}
		return true
	})
}
