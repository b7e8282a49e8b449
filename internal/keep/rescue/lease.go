package rescue

import (
	"context"
	"errors"

	"github.com/activework/activework/internal/sys/lease"
)

const leaseFile = "lock"

// Lease waits for a rescue's lease, and then reads the manifest again. It
// returns nil if the rescue went away meanwhile.
func (e *Entry) Lease(ctx context.Context) (*lease.Lease, error) {
	held, err := e.waitForLease(ctx)
	if held == nil {
		return nil, err
	}
	if found, err := e.reload(); !found {
		held.Release()
		return nil, err
	}
	return held, nil
}

// reload reads the manifest again, so that a later save keeps what other processes have added to it.
func (e *Entry) reload() (found bool, err error) {
	now, found, err := e.store.open(e.area, e.ID)
	if found {
		e.Manifest = now.Manifest
	}
	return found, err
}

// leaseForReap returns nil if the entry is gone, or if it is busy and the options say not to wait.
func (e *Entry) leaseForReap(ctx context.Context, opts ReapOptions) (*lease.Lease, error) {
	if opts.Wait {
		return e.waitForLease(ctx)
	}
	return lease.Try(e.file(leaseFile))
}

// waitForLease returns nil if the entry was deleted or moved meanwhile.
func (e *Entry) waitForLease(ctx context.Context) (*lease.Lease, error) {
	held, err := lease.Wait(ctx, e.file(leaseFile))
	if errors.Is(err, lease.ErrGone) {
		return nil, nil
	}
	return held, err
}
