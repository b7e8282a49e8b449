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
	return renameUnsealed(from, to)
}

// renameUnsealed renames while the folders involved are writable.
func renameUnsealed(from, to string) error {
	resealOldParent := Unseal(filepath.Dir(from))
	defer resealOldParent()
	resealNewParent := Unseal(filepath.Dir(to))
	defer resealNewParent()

	info, err := os.Lstat(from)
	if err != nil || !info.IsDir() {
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

// Unseal gives the owner full access to a folder until reseal is called. If it
// cannot, the operation that needed the access reports the error.
func Unseal(dir string) (reseal func()) {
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

// Merge moves everything in from into to, and removes from. Folders that
// exist in both keep the inode they have in to. Nothing is overwritten: a file
// whose place is taken stays in from, and that place is returned as a clash.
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

	reseal := Unseal(from)
	defer reseal()
	names, err := List(from)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		more, err := Merge(filepath.Join(from, name), filepath.Join(to, name))
		clashes = append(clashes, more...)
		if err != nil {
			return clashes, err
		}
	}
	if len(clashes) > 0 {
		return clashes, nil
	}

	resealParent := Unseal(filepath.Dir(from))
	defer resealParent()
	return nil, os.Remove(from)
}
