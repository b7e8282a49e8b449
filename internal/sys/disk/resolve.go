package disk

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks bounds the links that Destination follows, as the system does.
const maxLinks = 40

// Destination returns the real path of the file that a write to an absolute path would change.
// Unlike Real, it follows a link whose target does not exist yet, and reads ".." after a link as the system does.
func Destination(path string) string {
	for range maxLinks {
		path = RealEntry(path)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = AbsUncleaned(filepath.Dir(path), target)
	}
	return path
}

// RealEntry returns the real path of what a deletion of an absolute path would remove.
// A link at the end of the path is not followed, unless the path ends in a slash.
func RealEntry(path string) string {
	dir, name := filepath.Split(path)
	trimmed := strings.TrimRight(dir, string(filepath.Separator))
	if trimmed == filepath.VolumeName(path) {
		return filepath.Clean(path)
	}
	parent, err := filepath.EvalSymlinks(trimmed)
	if err != nil {
		parent = RealEntry(trimmed)
	}
	return filepath.Join(parent, name)
}

// AbsUncleaned is like Abs, but does not clean the path. Cleaning would misread ".." after a link.
func AbsUncleaned(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return base + string(filepath.Separator) + path
}
