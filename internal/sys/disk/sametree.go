package disk

import (
	"os"
	"path/filepath"
	"slices"
)

// SameTree reports whether two folders provably hold the same files and links,
// apart from the paths below them for which skip returns true.
func SameTree(a, b string, skip func(rel string) bool) bool {
	return Real(a) != Real(b) && sameBelow(a, b, ".", skip)
}

func sameBelow(a, b, rel string, skip func(rel string) bool) bool {
	if skip(rel) {
		return true
	}
	pathA, pathB := filepath.Join(a, rel), filepath.Join(b, rel)
	info, err := os.Lstat(pathA)
	if err != nil || !info.IsDir() {
		return Same(pathA, pathB)
	}
	namesA, errA := List(pathA)
	namesB, errB := List(pathB)
	if errA != nil || errB != nil || !slices.Equal(namesA, namesB) {
		return false
	}
	return !slices.ContainsFunc(namesA, func(name string) bool { return !sameBelow(a, b, filepath.Join(rel, name), skip) })
}
