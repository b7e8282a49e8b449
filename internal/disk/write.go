package disk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// TempPrefix starts the name of every temporary file that Write makes.
const TempPrefix = ".aw-tmp-"

// WriteOptions adjust Write.
type WriteOptions struct {
	// Mode is the file's permissions; the default is 0644.
	Mode fs.FileMode
	// TempDir keeps the temporary file out of the target's folder, where a
	// crash would leave it in view. It is ignored across filesystems.
	TempDir string
	// Volatile skips the flush to disk, for files that can be rebuilt.
	Volatile bool
}

// Write replaces path so that readers see all of the old or all of the new content.
func Write(path string, data []byte, opts WriteOptions) error {
	temp, err := os.CreateTemp(cmp.Or(opts.TempDir, filepath.Dir(path)), TempPrefix)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	_, err = temp.Write(data)
	if err == nil {
		err = temp.Chmod(cmp.Or(opts.Mode, 0o644))
	}
	if err == nil && !opts.Volatile {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temp.Name())
	if CrossDevice(err) && opts.TempDir != "" {
		opts.TempDir = ""
		return Write(path, data, opts)
	}
	return fmt.Errorf("write %s: %w", path, err)
}

// Rewrite is Write for a file of the user's: it goes through a symlink, and
// keeps the permissions that the file has.
func Rewrite(path string, data []byte, opts WriteOptions) error {
	path = Real(path)
	if info, err := os.Stat(path); err == nil {
		opts.Mode = info.Mode().Perm()
	}
	return Write(path, data, opts)
}

// Remove deletes one file or empty folder, if it is there.
func Remove(path string) error {
	if err := os.Remove(path); err != nil && !Absent(err) {
		return err
	}
	return nil
}
