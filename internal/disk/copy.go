package disk

import (
	"bytes"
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
	case 0:
		err = copyFile(from, to)
	default:
		err = fmt.Errorf("cannot copy the special file %s", from)
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(to, info.Mode()&modeBits), os.Chtimes(to, time.Time{}, info.ModTime()))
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
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// Same reports whether a and b are provably the same file content and
// permissions, or links to the same target.
func Same(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	if errA != nil || errB != nil || infoA.Mode() != infoB.Mode() || infoA.Size() != infoB.Size() {
		return false
	}
	if infoA.Mode().Type() == fs.ModeSymlink {
		targetA, errA := os.Readlink(a)
		targetB, errB := os.Readlink(b)
		return errA == nil && errB == nil && targetA == targetB
	}
	// A link in b's path may lead back to a, which would then vouch for itself.
	return infoA.Mode().IsRegular() && Real(a) != Real(b) && sameBytes(a, b, infoA.Size())
}

func sameBytes(a, b string, size int64) bool {
	fileA, err := os.Open(a)
	if err != nil {
		return false
	}
	defer fileA.Close()
	fileB, err := os.Open(b)
	if err != nil {
		return false
	}
	defer fileB.Close()
	chunk := min(size, 1<<16)
	bufA, bufB := make([]byte, chunk), make([]byte, chunk)
	for ; size > 0; size -= chunk {
		n := min(size, chunk)
		_, errA := io.ReadFull(fileA, bufA[:n])
		_, errB := io.ReadFull(fileB, bufB[:n])
		if errA != nil || errB != nil || !bytes.Equal(bufA[:n], bufB[:n]) {
			return false
		}
	}
	return true
}
