package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// modeBits are the parts of a file mode that chmod sets.
const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// CrossDevice reports whether a rename failed because it spans filesystems.
func CrossDevice(err error) bool { return errors.Is(err, syscall.EXDEV) }

// Rename moves from to a path where nothing is. Read-only folders do not stop
// it, and keep their modes.
func Rename(from, to string) error {
	if Exists(to) {
		return &os.LinkError{Op: "rename", Old: from, New: to, Err: fs.ErrExist}
	}
	err := os.Rename(from, to)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	defer Unseal(filepath.Dir(from))()
	defer Unseal(filepath.Dir(to))()
	info, statErr := os.Lstat(from)
	if statErr != nil || !info.IsDir() {
		return os.Rename(from, to)
	}
	// Moving a folder rewrites its ".." entry, so it must be writable too.
	reseal := Unseal(from)
	if err := os.Rename(from, to); err != nil {
		reseal()
		return err
	}
	return os.Chmod(to, info.Mode()&modeBits)
}

// Unseal gives the owner full access to a folder until reseal is called.
func Unseal(dir string) (reseal func()) {
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() || info.Mode().Perm()&0o700 == 0o700 || os.Chmod(dir, info.Mode()&modeBits|0o700) != nil {
		return func() {}
	}
	return func() { _ = os.Chmod(dir, info.Mode()&modeBits) }
}

// Merge moves everything in from into to, and removes from. Folders that
// exist in both keep the inode they have in to. Nothing is overwritten: what
// would be stays in from and is returned.
func Merge(from, to string) (clashes []string, err error) {
	target, err := os.Lstat(to)
	if Absent(err) {
		return nil, Rename(from, to)
	}
	if err != nil {
		return nil, err
	}
	source, err := os.Lstat(from)
	if err != nil {
		return nil, err
	}
	if !source.IsDir() || !target.IsDir() {
		return []string{to}, nil
	}
	defer Unseal(from)()
	names, err := List(from)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		more, err := Merge(filepath.Join(from, name), filepath.Join(to, name))
		if clashes = append(clashes, more...); err != nil {
			return clashes, err
		}
	}
	if len(clashes) > 0 {
		return clashes, nil
	}
	defer Unseal(filepath.Dir(from))()
	return nil, os.Remove(from)
}

// RemoveTree deletes path and all below it. It follows no symlink, opens
// read-only folders, and never enters another filesystem mounted there.
func RemoveTree(path string) error {
	info, err := os.Lstat(path)
	if Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return Remove(path)
	}
	mounts, err := mountPoints()
	if err != nil {
		return err
	}
	return removeDir(Real(path), device(info), mounts)
}

func removeDir(dir string, home uint64, mounts map[string]bool) error {
	info, err := os.Lstat(dir)
	if Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	if device(info) != home || mounts[dir] {
		return fmt.Errorf("%s is a mount point: unmount it first", dir)
	}
	Unseal(dir)
	entries, err := os.ReadDir(dir)
	if err != nil && !Absent(err) {
		return err
	}
	var failed error
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if entry.IsDir() {
			err = removeDir(path, home, mounts)
		} else {
			err = Remove(path)
		}
		if failed == nil {
			failed = err
		}
	}
	if failed != nil {
		return failed
	}
	return Remove(dir)
}
