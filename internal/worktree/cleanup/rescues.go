package cleanup

import (
	"context"

	"github.com/activework/activework/internal/keep/upkeep"
	"github.com/activework/activework/internal/worktree/warm"
)

// dropRescues drops whatever has been kept for long enough, and finishes earlier deletions.
func (s *sweep) dropRescues(ctx context.Context) error {
	expiry := upkeep.Expiry{Before: s.started.Add(-s.w.Retention()), Purge: s.Purge, Now: s.started, Spare: s.announced, DryRun: s.DryRun}
	s.outcome.Add(upkeep.Expire(ctx, s.w, expiry))
	if s.Purge {
		s.outcome.Add(warm.Purge(ctx, s.w, s.DryRun))
	}
	if !s.DryRun {
		s.outcome.Fail(upkeep.Finish(ctx, s.w, s.outcome.Dropped > 0))
	}
	return nil
}
