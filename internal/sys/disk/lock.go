package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"
)

// lockRetryDelay is the pause between two attempts at a lock that is held.
const lockRetryDelay = 2 * time.Millisecond

// Lock is a cross-process lock, on which leases, queues and the repository's lock are built.
// The system releases it when its holder dies. Its holder may write to its file, and delete it.
type Lock struct{ file lockableFile }

// lockableFile is the system's lock on one file.
type lockableFile interface {
	TryLock() (acquired bool, err error)
	TryLockContext(ctx context.Context, retryDelay time.Duration) (acquired bool, err error)
	Unlock() error
	Stat() (fs.FileInfo, error)
}

// TryLock takes the lock at path, or returns nil if someone holds it.
func TryLock(path string) (*Lock, error) {
	file := lockFile(path, os.O_CREATE)
	acquired, err := file.TryLock()
	if err != nil {
		return nil, err
	}
	if !acquired {
		return nil, nil
	}
	return &Lock{file}, nil
}

// WaitLock takes the lock at path. If ctx ends while someone else holds the
// lock, it returns the context's cause.
func WaitLock(ctx context.Context, path string) (*Lock, error) {
	// A free lock is taken even after ctx has ended, so that an interrupted
	// command can still clean up. TryLockContext would not try.
	lock, err := TryLock(path)
	if err != nil {
		return nil, err
	}
	if lock != nil {
		return lock, nil
	}

	file := lockFile(path, os.O_CREATE)
	_, err = file.TryLockContext(ctx, lockRetryDelay)
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	return &Lock{file}, nil
}

// Unlock releases the lock. It may be called more than once.
func (l *Lock) Unlock() { _ = l.file.Unlock() }

// IsAt reports whether the locked file is still the one at path.
func (l *Lock) IsAt(path string) bool {
	locked, err := l.file.Stat()
	if err != nil {
		return false
	}
	there, err := os.Stat(path)
	return err == nil && os.SameFile(locked, there)
}

// IsLocked reports whether someone holds the lock at path. It takes a free lock for a moment to find out, and creates no file.
func IsLocked(path string) bool {
	file := lockFile(path, 0)
	acquired, err := file.TryLock()
	if acquired {
		_ = file.Unlock()
	}
	return !acquired && err == nil
}
