package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Copy reproduces from at to, where nothing may be yet: bytes, modes,
// modification times, symlinks and named pipes. It leaves out sockets, which
// hold no data, and the paths for which skip (if not nil) returns true.
func Copy(from, to string, skip func(path string) bool) error {
	if skip != nil && skip(from) {
		return nil
	}
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	switch info.Mode().Type() {
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case fs.ModeSocket:
		return nil
	case fs.ModeNamedPipe:
		err = makePipe(to)
	case fs.ModeDir:
		err = copyDir(from, to, skip)
	case 0: // A regular file.
		err = copyFile(from, to)
	default:
		err = fmt.Errorf("cannot copy the special file %s", from)
	}
	if err != nil {
		return err
	}
	modeErr := os.Chmod(to, info.Mode()&modeBits)
	timeErr := os.Chtimes(to, time.Time{}, info.ModTime())
	return errors.Join(modeErr, timeErr)
}

func copyDir(from, to string, skip func(string) bool) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := Copy(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name()), skip); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	if clone(from, to) {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, copyErr := io.Copy(target, source)
	closeErr := target.Close()
	return errors.Join(copyErr, closeErr)
}
