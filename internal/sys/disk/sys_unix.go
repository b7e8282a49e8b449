//go:build unix

package disk

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// device identifies the filesystem that a file is on.
func device(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return uint64(stat.Dev) //nolint:unconvert // The type differs between systems.
	}
	return 0
}

func makePipe(path string) error { return syscall.Mkfifo(path, 0o600) }

// Flush makes a copy durable before its original is deleted.
func Flush() { syscall.Sync() }

// Read is os.ReadFile in a third of the system calls, for the many small files
// of git's registry.
func Read(path string) ([]byte, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if errors.Is(err, syscall.EINTR) {
		return os.ReadFile(path)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer func() { _ = syscall.Close(fd) }()
	var buffer [1024]byte
	if n, err := syscall.Read(fd, buffer[:]); err == nil {
		// Only a second read shows that the first one reached the end.
		if more, err := syscall.Read(fd, buffer[n:]); err == nil && more == 0 && n < len(buffer) {
			return bytes.Clone(buffer[:n]), nil
		}
	}
	return os.ReadFile(path)
}

// writable reports whether this user may add entries to a folder.
func writable(dir string) bool { return unix.Access(dir, unix.W_OK|unix.X_OK) == nil }
