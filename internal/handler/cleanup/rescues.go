package cleanup

import (
	"context"
	"slices"
	"time"

	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/result"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/txn"
)

// dropRescues drops the rescues that are due, and finishes earlier deletions.
func (s *sweep) dropRescues(ctx context.Context) error {
	entries, err := s.w.Rescues.List()
	s.outcome.Fail(err)
	for _, entry := range snapshot.Select(entries, s.isDue) {
		size := entry.Size()
		dropped := true
		if !s.DryRun {
			dropped, err = txn.DropRescue(ctx, s.w, entry)
			s.outcome.Fail(err)
		}
		if dropped {
			s.outcome.Dropped++
			s.outcome.Freed += size
		}
	}
	if !s.DryRun {
		s.outcome.Fail(s.w.Rescues.Reap(ctx, rescue.ReapOptions{Wait: s.outcome.Dropped > 0}))
	}
	return nil
}

func (s *sweep) isDue(entry *rescue.Entry) bool {
	madeJustNow := slices.ContainsFunc(s.outcome.Rescued, func(rescued result.Rescued) bool { return rescued.ID == entry.ID })
	return !madeJustNow && (s.Purge || time.Since(entry.At) >= s.w.Retention())
}
