package disk

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A repository with core.sharedRepository has folders that are setgid and
// writable by their group. In such a folder, these functions give the group the same
// access as the owner, whatever the umask. Git does the same for its own files.

// groupShared are the mode bits of such a folder.
const groupShared = fs.ModeSetgid | 0o020

// Share opens a file or folder to its group, if the folder around it is shared.
func Share(path string) {
	parent, err := os.Stat(filepath.Dir(path))
	if err != nil || parent.Mode()&groupShared != groupShared {
		return
	}
	if info, err := os.Stat(path); err == nil {
		mode := info.Mode() & modeBits
		_ = os.Chmod(path, mode|mode&0o700>>3) // This fails only for another user's file, which that user has already shared.
	}
}

// Mkdir is os.Mkdir and Share.
func Mkdir(path string, mode fs.FileMode) error {
	if err := os.Mkdir(path, mode); err != nil {
		return err
	}
	Share(path)
	return nil
}

// MkdirAll is os.MkdirAll, and Share for each folder that it makes.
func MkdirAll(path string, mode fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil
	}
	if parent := filepath.Dir(path); parent != path {
		if err := MkdirAll(parent, mode); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(path, mode); err != nil { // Unlike Mkdir, this succeeds if another process has just made the folder.
		return err
	}
	Share(path)
	return nil
}

// OpenFile is os.OpenFile and Share.
func OpenFile(path string, flag int, mode fs.FileMode) (*os.File, error) {
	file, err := os.OpenFile(path, flag, mode)
	if err == nil {
		Share(path)
	}
	return file, err
}
