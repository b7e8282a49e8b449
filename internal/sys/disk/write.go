package disk

import (
	"cmp"
	"crypto/rand"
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
	// TempDir keeps the temporary file out of the target's folder, where the user
	// would see it after a crash. A TempDir on another filesystem is ignored.
	TempDir string
	// Volatile skips the flush to disk, for files that can be rebuilt.
	Volatile bool
	// exactMode uses Mode as it is, even in a folder that is shared with a group.
	exactMode bool
}

// Write replaces path so that readers see all of the old or all of the new content.
func Write(path string, data []byte, opts WriteOptions) error {
	folder := filepath.Dir(path)
	err := writeThrough(cmp.Or(opts.TempDir, folder), path, data, opts)
	if CrossDevice(err) && opts.TempDir != "" {
		err = writeThrough(folder, path, data, opts)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// writeThrough writes a temporary file in tempDir, and renames it to path.
func writeThrough(tempDir, path string, data []byte, opts WriteOptions) error {
	temp, err := os.CreateTemp(tempDir, TempPrefix)
	if err != nil {
		return err
	}
	fillErr := fill(temp, data, opts)
	closeErr := temp.Close()
	if err := errors.Join(fillErr, closeErr); err != nil {
		_ = os.Remove(temp.Name())
		return err
	}
	if !opts.exactMode {
		Share(temp.Name())
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		_ = os.Remove(temp.Name())
		return err
	}
	return nil
}

// fill gives a new file its content and permissions.
func fill(file *os.File, data []byte, opts WriteOptions) error {
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.Chmod(cmp.Or(opts.Mode, 0o644)); err != nil {
		return err
	}
	if opts.Volatile {
		return nil
	}
	return file.Sync()
}

// Rewrite is Write for a file of the user's: it goes through a symlink, and
// keeps the permissions that the file has.
func Rewrite(path string, data []byte, opts WriteOptions) error {
	path = Real(path)
	if info, err := os.Stat(path); err == nil {
		opts.Mode = info.Mode().Perm()
		opts.exactMode = true
	}
	return Write(path, data, opts)
}

// WriteNew is like Write, but does nothing if the file exists.
func WriteNew(path string, data []byte) error {
	temp := filepath.Join(filepath.Dir(path), TempPrefix+rand.Text())
	if err := Write(temp, data, WriteOptions{}); err != nil {
		return err
	}
	defer os.Remove(temp)
	if os.Link(temp, path) == nil || Exists(path) {
		return nil
	}
	return os.Rename(temp, path) // The filesystem has no hard links.
}
