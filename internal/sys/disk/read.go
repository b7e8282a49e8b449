package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// ErrNotRegular is the refusal to read a folder, a named pipe or a device.
var ErrNotRegular = errors.New("it is not a regular file")

// ReadRegular is os.ReadFile for a path at which a user may have put anything.
// Reading a named pipe or a device might never end. It follows links.
func ReadRegular(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: ErrNotRegular}
	}
	return os.ReadFile(path)
}

// Absent reports whether err says that there is nothing at a path.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Exists reports whether there is anything at path. A path that cannot be checked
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
