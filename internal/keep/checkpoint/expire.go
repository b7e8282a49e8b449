package checkpoint

import (
	"cmp"
	"slices"
	"time"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/state"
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
		if saved.Seen.Before(e.Before) || crowded && !saved.HasMessage && !saved.BeforeUndo && !saved.wasRecentlyEndangered(e.Now) && saved.ID != current {
			due = append(due, saved)
		} else {
			lastKept = saved.At
		}
	}
	return due
}

// wasRecentlyEndangered reports whether an undo or a destructive command has changed this state within the last day.
func (c Checkpoint) wasRecentlyEndangered(now time.Time) bool {
	return now.Sub(c.Endangered) < 24*time.Hour
}

// HasDue reports whether any checkpoint is due. It reads only the records whose ids suggest so.
func (s *Series) HasDue(expiry Expiry) bool {
	ids, _ := s.ids()
	var list []Checkpoint
	for _, id := range slices.Backward(ids) {
		list = append(list, Checkpoint{Manifest: rescue.Manifest{ID: id, At: state.TimeOf(id)}, Seen: state.TimeOf(id)})
	}
	suspects := expiry.Due(list, "")
	if len(suspects) == 0 {
		return false
	}
	for i := range list {
		if slices.ContainsFunc(suspects, func(suspect Checkpoint) bool { return suspect.ID == list[i].ID }) {
			list[i], _, _ = checkpointFormat.Load(s.recordPath(list[i].ID))
		}
	}
	list = slices.DeleteFunc(list, func(saved Checkpoint) bool { return saved.ID == "" })
	at := s.Cursor()
	return len(expiry.Due(list, cmp.Or(at.Next, at.Restored))) > 0
}
