package checkpoint

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/lease"
)

// Many checkouts may be saved at once, each under the lease of its series. A collection of unused chunks
// must run alone, because a checkpoint's chunks look unused until its record is written. So a collection
// takes the gate, and then waits for each series. A writer that finds the gate taken steps back.
const (
	leaseFile = "lock"
	gateFile  = "collecting.lock"
)

// OpenSeries is one checkout's series, under its lease. No other process changes the series until Close.
type OpenSeries struct {
	*Series
	checkout Checkout
	lease    *lease.Lease
	// imported has the blobs of the last Import, which the next one need not copy again.
	imported map[string]chunks.Content
}

// Open waits for the lease of a checkout's series. It starts a series if the checkout has none.
func (s Store) Open(ctx context.Context, checkout Checkout) (*OpenSeries, error) {
	series, err := s.startSeries(checkout.Worktree)
	if err != nil {
		return nil, err
	}
	open, err := series.Open(ctx)
	if err == nil {
		open.checkout = checkout
	}
	return open, err
}

// Open waits for the lease of a series whose checkout may be gone. Use Store.Open to take a checkpoint.
func (s *Series) Open(ctx context.Context) (*OpenSeries, error) {
	if err := s.store.MakeDir(); err != nil {
		return nil, err
	}
	gatePath := filepath.Join(s.private, gateFile)
	for {
		if err := state.MakeDir(s.dir(), 0o700); err != nil {
			return nil, err
		}
		held, err := lease.Wait(ctx, s.file(leaseFile))
		if errors.Is(err, lease.ErrGone) { // The series was empty, and was deleted while we waited.
			continue
		}
		if err != nil {
			return nil, err
		}
		gate, err := lease.Try(gatePath)
		gate.Release()
		if gate != nil && disk.Exists(s.file(leaseFile)) { // A collection that has just ended deletes an empty series.
			return &OpenSeries{Series: s, lease: held}, nil
		}
		held.Release()
		if err == nil {
			gate, err = lease.Wait(ctx, gatePath)
		}
		if err != nil {
			return nil, err
		}
		gate.Release()
	}
}

func (s Store) startSeries(worktree git.Worktree) (*Series, error) {
	if series := s.SeriesOf(worktree); series.ID != "" {
		return series, nil
	}
	stored, err := s.Holds.State.UpdateWorktree(worktree.Admin, func(stored *state.Worktree) {
		if !isSeriesID(stored.Checkpoints) { // Another process may have come first.
			stored.Checkpoints = state.NewID()
		}
	})
	return s.Series(stored.Checkpoints), err
}

// Close releases the lease. It may be called more than once.
func (o *OpenSeries) Close() { o.lease.Release() }

// alone calls do while no other process writes to the store. It does nothing if there is no store.
func (s Store) alone(ctx context.Context, do func(all []*Series) error) error {
	gate, err := lease.Wait(ctx, filepath.Join(s.Dir(), gateFile))
	if errors.Is(err, lease.ErrGone) {
		return nil
	}
	if err != nil {
		return err
	}
	defer gate.Release()
	all, err := s.AllSeries()
	if err != nil {
		return err
	}
	for _, series := range all {
		held, err := lease.Wait(ctx, series.file(leaseFile))
		if err != nil && !errors.Is(err, lease.ErrGone) {
			return err
		}
		held.Release()
	}
	return do(all)
}
