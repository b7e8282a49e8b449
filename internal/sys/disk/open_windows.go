package disk

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// openDeletable opens a file so that it can be deleted while it is open, which os.OpenFile forbids.
func openDeletable(path string, disposition, flags uint32) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	const (
		access  = windows.GENERIC_READ | windows.GENERIC_WRITE
		sharing = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	)
	handle, err := windows.CreateFile(name, access, sharing, nil, disposition, flags, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(handle), path), nil
}

// CreateUnnamed returns a temporary file that lasts for as long as someone has it open.
func CreateUnnamed(prefix string) (*os.File, error) {
	path := filepath.Join(os.TempDir(), prefix+rand.Text())
	return openDeletable(path, windows.CREATE_NEW, windows.FILE_FLAG_DELETE_ON_CLOSE)
}

// windowsLock stands in for the flock library, whose files can be neither
// deleted nor written to while they are locked.
type windowsLock struct {
	path string
	// disposition says whether a missing file is created.
	disposition uint32
	// held is nil unless we have the lock.
	held *os.File
}

// lockFile prepares to lock a file. Create is os.O_CREATE, or 0.
func lockFile(path string, create int) lockableFile {
	if create == 0 {
		return &windowsLock{path: path, disposition: windows.OPEN_EXISTING}
	}
	return &windowsLock{path: path, disposition: windows.OPEN_ALWAYS}
}

func (l *windowsLock) Stat() (fs.FileInfo, error) { return l.held.Stat() }

// lockedByte lies far beyond any content, because nobody else can read or write a locked byte.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: math.MaxInt32} }

func (l *windowsLock) TryLock() (acquired bool, err error) {
	file, err := openDeletable(l.path, l.disposition, windows.FILE_ATTRIBUTE_NORMAL)
	if err != nil {
		return false, err
	}
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err = windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, lockedByte())
	if err == nil {
		l.held = file
		return true, nil
	}
	_ = file.Close()
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return false, &fs.PathError{Op: "lock", Path: l.path, Err: err}
}

func (l *windowsLock) TryLockContext(ctx context.Context, retryDelay time.Duration) (acquired bool, err error) {
	for {
		acquired, err = l.TryLock()
		if acquired || err != nil {
			return acquired, err
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(retryDelay):
		}
	}
}

func (l *windowsLock) Unlock() error {
	file := l.held
	if file == nil {
		return nil
	}
	l.held = nil
	unlockErr := windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, lockedByte())
	return errors.Join(unlockErr, file.Close())
}
