// Package lease shows which process is working on a stored thing, such as an
// intent, a task, a rescue or a spare.
//
// A lease is a lock on a file beside the thing. The system releases it when its
// holder dies, so a thing that is unfinished and not leased has been abandoned.
// Start with Try.
package lease

import (
	"context"
	"errors"

	"github.com/activework/activework/internal/sys/disk"
)

// Lease is held by this process until Release or End.
type Lease struct {
	path string
	lock *disk.Lock
}

// ErrGone means that the leased thing was deleted or moved, together with the lease's folder.
var ErrGone = errors.New("it was deleted by another command")

// Try takes the lease at path. It returns nil if another process holds it, or its folder is gone.
func Try(path string) (*Lease, error) {
	taken, err := take(path, disk.TryLock)
	if errors.Is(err, ErrGone) {
		return nil, nil
	}
	return taken, err
}

// Wait takes the lease at path once it is free. The error is ErrGone if its folder is gone by then.
func Wait(ctx context.Context, path string) (*Lease, error) {
	return take(path, func(path string) (*disk.Lock, error) { return disk.WaitLock(ctx, path) })
}

func take(path string, lockAt func(path string) (*disk.Lock, error)) (*Lease, error) {
	for {
		lock, err := lockAt(path)
		if disk.Absent(err) {
			return nil, ErrGone
		}
		if lock == nil {
			return nil, err
		}
		if lock.IsAt(path) {
			return &Lease{path: path, lock: lock}, nil
		}
		// The last holder deleted the file just before we locked it, so this lock keeps nobody out.
		lock.Unlock()
	}
}

// IsHeld reports whether a live process holds the lease at path. It takes a free
// lease for a moment to find out, so a Try at the same moment can fail.
func IsHeld(path string) bool { return disk.IsLocked(path) }

// Release gives the lease up and leaves its file. It may be called more than once, and on nil.
func (l *Lease) Release() {
	if l != nil {
		l.lock.Unlock()
	}
}

// End deletes the lease's file and gives the lease up. Call it once the leased thing is gone.
func (l *Lease) End() error {
	defer l.Release()
	return disk.Remove(l.path)
}
