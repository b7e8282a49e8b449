package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
)

// thinningInterval returns how far apart checkpoints of this age are kept: of those in one
// interval, only the newest stays. It is 0 for an age at which all are kept.
func thinningInterval(age time.Duration) time.Duration {
	switch {
	case age < 2*time.Hour:
		return 0
	case age < 24*time.Hour:
		return 10 * time.Minute
	}
	return 24 * time.Hour
}

// Expiry says which checkpoints are past their time.
type Expiry struct {
	Now time.Time
	// Before is the cutoff: a checkpoint that was last seen earlier has expired.
	Before time.Time
}

// Due returns the checkpoints that have expired or are to be thinned out. The list is newest first.
func (e Expiry) Due(list []Checkpoint, current string) []Checkpoint {
	var due []Checkpoint
	var lastKept time.Time
	for i, saved := range list {
		span := thinningInterval(e.Now.Sub(saved.At))
		crowded := i > 0 && span > 0 && saved.At.Truncate(span).Equal(lastKept.Truncate(span))
		if saved.Seen.Before(e.Before) || crowded && !saved.Pinned && saved.ID != current {
			due = append(due, saved)
		} else {
			lastKept = saved.At
		}
	}
	return due
}

// NeedsUpkeep reports whether any checkpoint is due, judging only by the times in their ids.
func (s *Series) NeedsUpkeep(expiry Expiry) bool {
	ids, _ := s.ids()
	var list []Checkpoint
	for _, id := range slices.Backward(ids) {
		list = append(list, Checkpoint{ID: id, At: state.TimeOf(id), Seen: state.TimeOf(id)})
	}
	for _, suspect := range expiry.Due(list, "") {
		saved, found, _ := checkpointFormat.Load(s.recordPath(suspect.ID))
		if found && (!saved.Pinned || saved.Seen.Before(expiry.Before)) {
			return true
		}
	}
	return false
}

// Expire deletes the checkpoints that are due, and those whose objects git has
// pruned. It leaves a series alone that another process is working on.
func (s *Series) Expire(ctx context.Context, expiry Expiry) error {
	held, err := lease.Try(s.file(leaseFile))
	if held == nil {
		return err
	}
	defer held.Release()
	all, _ := s.List()
	available, unreadable := s.Available(ctx)
	if len(unreadable) > 0 {
		return nil // Doctor reports the unreadable record. Until it is repaired, delete nothing.
	}
	current := ""
	if saved := s.Current(); saved != nil {
		current = saved.ID
	}
	due := expiry.Due(available, cmp.Or(s.Interrupted(), current))
	left := map[string]bool{}
	for _, saved := range all {
		if slices.Contains(available, saved) && !slices.Contains(due, saved) {
			left[saved.ID] = true
		} else if err := disk.Remove(s.recordPath(saved.ID)); err != nil {
			return err
		}
	}
	if len(left) == 0 {
		return s.deleteFolder(held)
	}
	return s.sweep(left)
}

// deleteFolder deletes a series that has no checkpoints left. The lease's file goes
// last, because another process can take the lease as soon as that file is gone.
func (s *Series) deleteFolder(held *lease.Lease) error {
	names, err := disk.List(s.dir())
	for _, name := range names {
		if name != leaseFile {
			err = errors.Join(err, disk.RemoveTree(s.file(name)))
		}
	}
	if err := errors.Join(err, held.End()); err != nil {
		return err
	}
	_ = os.Remove(s.dir()) // This fails if another process has started a checkpoint here meanwhile.
	return nil
}

// sweep deletes the deltas that belong to no checkpoint, and what a crash has left.
func (s *Series) sweep(ids map[string]bool) error {
	names, err := disk.List(s.dir())
	for _, name := range names {
		id, isDelta := strings.CutSuffix(name, ".delta")
		if isDelta && !ids[id] || name == "staged" || name == "links" || strings.HasPrefix(name, disk.TempPrefix) {
			err = errors.Join(err, disk.RemoveTree(s.file(name)))
		}
	}
	return err
}

// Has reports whether a checkpoint with this id exists, or is being taken.
func (s Store) Has(id string) bool {
	all, err := s.AllSeries()
	return err != nil || slices.ContainsFunc(all, func(series *Series) bool { return disk.Exists(series.deltaPath(id)) })
}
