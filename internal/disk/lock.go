package disk

import (
	"context"
	"time"

	"github.com/gofrs/flock"
)

// Lock is a cross-process lock. The system releases it when its holder dies,
// so it never needs deleting by hand.
type Lock struct{ file *flock.Flock }

// TryLock takes the lock at path, or returns nil if someone holds it.
func TryLock(path string) (*Lock, error) {
	file := flock.New(path, flock.SetPermissions(0o666))
	if held, err := file.TryLock(); err != nil || !held {
		return nil, err
	}
	return &Lock{file}, nil
}

// WaitLock takes the lock at path, waiting until ctx ends.
func WaitLock(ctx context.Context, path string) (*Lock, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 16*time.Millisecond) {
		if lock, err := TryLock(path); lock != nil || err != nil {
			return lock, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

// Unlock releases the lock. It may be called more than once.
func (l *Lock) Unlock() { _ = l.file.Unlock() }
