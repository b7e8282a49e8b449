// Package disk holds the file operations that must survive crashes, symlinks,
// read-only folders and filesystem boundaries.
//
// Start with write.go, which replaces a file in one step, and path.go, which compares paths.
// Moving, copying, removing and locking each have a file of that name.
package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Real resolves the symlinks in an absolute path. The part of the path that
// does not exist is kept as written.
func Real(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(Real(parent), filepath.Base(path))
}

// PathResolver resolves many paths that share a few parent folders. It maps each
// parent that it has seen to its real path.
type PathResolver map[string]string

// RealParent resolves the symlinks in all but the last element of a clean path.
func (f PathResolver) RealParent(path string) string {
	parent := filepath.Dir(path)
	if f[parent] == "" {
		f[parent] = Real(parent)
	}
	return filepath.Join(f[parent], filepath.Base(path))
}

// Real resolves all the symlinks in a clean path, as the function Real does.
func (f PathResolver) Real(path string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSymlink {
		return Real(path)
	}
	return f.RealParent(path)
}

// Abs returns path, taken relative to base unless it is absolute.
func Abs(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// Expand is Abs for paths that people write, which may start with "~/" or "$HOME/".
func Expand(base, path string) string {
	if first, rest, _ := strings.Cut(path, "/"); first == "~" || first == "$HOME" || first == "${HOME}" {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return Abs(base, path)
}

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(dir, path string) bool {
	_, ok := Below(dir, path)
	return ok
}

// Below returns path relative to dir, if it is dir (".") or lies below it.
func Below(dir, path string) (string, bool) {
	if path == dir {
		return ".", true
	}
	const separator = string(filepath.Separator)
	return strings.CutPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

// Enclosing returns the value for the innermost folder in dirs that is path, or contains path.
func Enclosing[T any](dirs map[string]T, path string) (T, bool) {
	for {
		value, ok := dirs[path]
		parent := filepath.Dir(path)
		if ok || parent == path {
			return value, ok
		}
		path = parent
	}
}
