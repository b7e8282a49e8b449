package checkpoint

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/lease"
)

// OpenSeries is one checkout's series, under its lease. No other process changes the series until Close.
type OpenSeries struct {
	*Series
	checkout Checkout
	lease    *lease.Lease
}

// Open waits for the lease of a checkout's series. It starts a series if the checkout has none.
func (s Store) Open(ctx context.Context, checkout Checkout) (*OpenSeries, error) {
	series, err := s.startSeries(checkout.Worktree)
	if err != nil {
		return nil, err
	}
	for {
		if err := state.MakeDir(series.dir(), 0o777); err != nil {
			return nil, err
		}
		held, err := lease.Wait(ctx, series.file(leaseFile))
		if errors.Is(err, lease.ErrGone) { // The series was empty, and was deleted while we waited.
			continue
		}
		if err != nil {
			return nil, err
		}
		return &OpenSeries{Series: series, checkout: checkout, lease: held}, nil
	}
}

const leaseFile = "lock"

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

// Close releases the lease.
func (o *OpenSeries) Close() { o.lease.Release() }

// Read looks at a checkout, and changes nothing.
func (s *Series) Read(ctx context.Context, checkout Checkout) (*Reading, error) {
	return s.store.read(ctx, checkout, s.loadStamps)
}

// Cause says why a checkpoint is taken.
type Cause struct {
	Text string
	// Pin exempts the checkpoint from thinning.
	Pin bool
	// Relabel also replaces the text of an existing checkpoint, if the state has not changed since then.
	Relabel bool
}

// Taken is a checkpoint of the present state.
type Taken struct {
	Checkpoint
	// Created is false if the checkout had not changed since an earlier one.
	Created bool
	Present *Reading
}

// errChanging means that a file was written while it was being saved.
var errChanging = errors.New("its files keep changing")

// Take saves the checkout's state, unless it has not changed since the current checkpoint.
func (o *OpenSeries) Take(ctx context.Context, cause Cause) (Taken, error) {
	const tries = 3
	for try := 1; ; try++ {
		taken, err := o.tryTake(ctx, cause)
		if !errors.Is(err, errChanging) || try == tries {
			return taken, err
		}
	}
}

func (o *OpenSeries) tryTake(ctx context.Context, cause Cause) (Taken, error) {
	var current *Checkpoint
	present, err := o.store.read(ctx, o.checkout, func() knownFiles {
		current = o.currentIfHeld(ctx)
		return o.loadStamps()
	})
	if err != nil {
		return Taken{}, err
	}
	if current != nil && current.Digest == present.digest() {
		o.saveStamps(present)
		return o.confirm(*current, present, cause)
	}
	var caching sync.WaitGroup
	defer caching.Wait()
	caching.Go(func() { o.saveStamps(present) })
	saved, err := o.save(ctx, present, cause)
	return Taken{Checkpoint: saved, Created: true, Present: present}, err
}

// currentIfHeld is Current, but returns nil if the checkpoint's hold is gone. Git may then prune its objects.
func (o *OpenSeries) currentIfHeld(ctx context.Context) *Checkpoint {
	current := o.Current()
	if current == nil {
		return nil
	}
	if held, _ := o.store.Holds.List(ctx); held[current.Label()] == "" {
		return nil
	}
	return current
}

// confirm records that the present state is still that of an existing checkpoint.
func (o *OpenSeries) confirm(saved Checkpoint, present *Reading, cause Cause) (Taken, error) {
	if at := o.cursor(); at.Restored == saved.ID && !at.Confirmed {
		at.Confirmed = true
		if err := cursorFormat.Save(o.file("cursor"), at); err != nil {
			return Taken{}, err
		}
	}
	updated := saved
	updated.Pinned = saved.Pinned || cause.Pin
	if cause.Relabel {
		updated.Cause = cause.Text
	}
	if time.Since(saved.Seen) > time.Hour {
		updated.Seen = time.Now().UTC()
	}
	taken := Taken{Checkpoint: updated, Present: present}
	if updated == saved {
		return taken, nil
	}
	return taken, checkpointFormat.Save(o.recordPath(saved.ID), updated)
}

// save writes the blobs, the delta, the hold and last the record.
func (o *OpenSeries) save(ctx context.Context, present *Reading, cause Cause) (Checkpoint, error) {
	committed, err := present.committed(ctx)
	if err != nil {
		return Checkpoint{}, err
	}
	d := newDelta(&present.State, committed)
	objects, err := o.storeObjects(ctx, present, &d)
	if err != nil {
		return Checkpoint{}, err
	}
	now := time.Now().UTC()
	saved := Checkpoint{
		ID: o.nextID(), Name: o.checkout.Name, At: now, Seen: now, Cause: cause.Text, Pinned: cause.Pin,
		Position: present.Position, Digest: present.digest(),
	}
	if err := deltaFormat.Save(o.deltaPath(saved.ID), d); err != nil {
		return Checkpoint{}, err
	}
	o.store.step("described")
	if saved.Commit, err = o.store.Holds.Add(ctx, saved.Label(), objects, nil); err == nil {
		o.store.step("held")
		err = checkpointFormat.Save(o.recordPath(saved.ID), saved)
	}
	if err != nil {
		return Checkpoint{}, errors.Join(err, disk.Remove(o.deltaPath(saved.ID)))
	}
	return saved, nil
}

// nextID returns an id that sorts after all others, even if the clock was set back.
func (o *OpenSeries) nextID() string {
	id := state.NewID()
	if ids, _ := o.ids(); len(ids) > 0 && id <= ids[len(ids)-1] {
		return state.IDAt(state.TimeOf(ids[len(ids)-1]).Add(time.Millisecond))
	}
	return id
}
