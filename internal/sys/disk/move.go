package disk

import (
	"errors"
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
	return renameReadOnly(from, to)
}

// renameReadOnly makes the folders involved writable, renames, and then restores their modes.
func renameReadOnly(from, to string) error {
	restoreOldParent := MakeWritable(filepath.Dir(from))
	defer restoreOldParent()
	restoreNewParent := MakeWritable(filepath.Dir(to))
	defer restoreNewParent()

	info, err := os.Lstat(from)
	if err != nil || !info.IsDir() {
		return os.Rename(from, to)
	}
	// Moving a folder rewrites its ".." entry, so it must be writable too.
	restoreMode := MakeWritable(from)
	if err := os.Rename(from, to); err != nil {
		restoreMode()
		return err
	}
	return os.Chmod(to, info.Mode()&modeBits)
}

// MakeWritable gives the owner full access to a folder until restoreMode is called. It reports
// no error: if it fails, the operation that needed the access fails too.
func MakeWritable(dir string) (restoreMode func()) {
	const ownerAccess = 0o700
	nothingToUndo := func() {}

	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return nothingToUndo
	}
	mode := info.Mode() & modeBits
	if mode&ownerAccess == ownerAccess {
		return nothingToUndo
	}
	if err := os.Chmod(dir, mode|ownerAccess); err != nil {
		return nothingToUndo
	}
	return func() { _ = os.Chmod(dir, mode) }
}

// MergeFolders moves everything in from into to, and removes from. A folder that exists
// on both sides keeps the inode that it has in to. Nothing is overwritten: a file
// whose destination is taken stays in from, and the destination is returned as a clash.
func MergeFolders(from, to string) (clashes []string, err error) {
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

	restoreMode := MakeWritable(from)
	defer restoreMode()
	names, err := List(from)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		more, err := MergeFolders(filepath.Join(from, name), filepath.Join(to, name))
		clashes = append(clashes, more...)
		if err != nil {
			return clashes, err
		}
	}
	if len(clashes) > 0 {
		return clashes, nil
	}

	restoreParent := MakeWritable(filepath.Dir(from))
	defer restoreParent()
	return nil, os.Remove(from)
}

// Move is like Rename, but also works across filesystems. It then copies, and
// deletes the original only once the copy is on disk.
func Move(from, to string) error {
	err := Rename(from, to)
	if !CrossDevice(err) {
		return err
	}
	if err := Copy(from, to, nil); err != nil {
		return errors.Join(err, RemoveTree(to))
	}
	Flush()
	return RemoveTree(from)
}
