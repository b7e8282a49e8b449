// Package disk holds the file operations that must survive crashes, symlinks,
// read-only folders and filesystem boundaries.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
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

// Folders resolves many paths that share a few parent folders. It maps each
// parent that it has seen to its real path.
type Folders map[string]string

// Parent resolves the symlinks in all but the last element of a clean path.
func (f Folders) Parent(path string) string {
	parent := filepath.Dir(path)
	if f[parent] == "" {
		f[parent] = Real(parent)
	}
	return filepath.Join(f[parent], filepath.Base(path))
}

// Real resolves all the symlinks in a clean path, as the function Real does.
func (f Folders) Real(path string) string {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSymlink {
		return Real(path)
	}
	return f.Parent(path)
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

// Enclosing returns the value of the innermost key that is path or holds it.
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

// Absent reports whether err says that there is nothing at a path.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Exists reports whether anything may be at path. What cannot be checked
// counts as present.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !Absent(err)
}

// List returns the names in dir, sorted. A missing dir has none. After an
// error, the names are those that were read before it.
func List(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if Absent(err) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

// Size adds up the sizes of the regular files below dir. It leaves out what
// cannot be read.
func Size(dir string) int64 {
	var total int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			total += regularSize(entry)
		}
		return nil
	})
	return total
}

// regularSize returns the size of a regular file, and 0 for anything else.
func regularSize(entry fs.DirEntry) int64 {
	if !entry.Type().IsRegular() {
		return 0
	}
	info, err := entry.Info()
	if err != nil {
		return 0
	}
	return info.Size()
}
