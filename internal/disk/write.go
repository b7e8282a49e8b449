package disk

import (
	"cmp"
	"encoding/json"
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

// envelope gives every stored record its format version.
type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// formatVersion is the version of the records that this build writes.
const formatVersion = 1

// ErrDamaged marks a stored record that does not parse.
var ErrDamaged = errors.New("damaged")

// Save stores value as versioned JSON.
func Save[T any](path string, value T, opts WriteOptions) error {
	data, err := json.Marshal(envelope[T]{formatVersion, value})
	if err != nil {
		return err
	}
	return Write(path, append(data, '\n'), opts)
}

// Load reads what Save stored. It refuses a record from a newer format.
func Load[T any](path string) (value T, found bool, err error) {
	data, err := Read(path)
	if Absent(err) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	var stored envelope[T]
	err = json.Unmarshal(data, &stored)
	switch {
	case stored.Version > formatVersion:
		return value, false, fmt.Errorf("%s has format version %d, and this build reads up to %d: upgrade activework",
			path, stored.Version, formatVersion)
	case err != nil:
		return value, false, fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	case stored.Version < 1:
		return value, false, fmt.Errorf("%s is %w: it has no format version", path, ErrDamaged)
	}
	return stored.Data, true, nil
}

// Remove deletes one file or empty folder, if it is there.
func Remove(path string) error {
	if err := os.Remove(path); err != nil && !Absent(err) {
		return err
	}
	return nil
}
