package cleanup

import (
	"context"

	"github.com/activework/activework/internal/keep/upkeep"
	"github.com/activework/activework/internal/worktree/warm"
)

// dropExpired drops the rescues, history and checkpoints that have expired, and finishes earlier
// deletions. With --purge it drops the spares too.
func (s *sweep) dropExpired(ctx context.Context) error {
	expiry := upkeep.Expiry{Before: s.started.Add(-s.w.Retention()), Purge: s.Purge, Now: s.started, Exempt: s.announced, DryRun: s.DryRun}
	s.outcome.Add(upkeep.Expire(ctx, s.w, expiry))
	switch {
	case s.Purge && s.DryRun:
		s.outcome.Add(warm.PreviewPurge(ctx, s.w))
	case s.Purge:
		s.outcome.Add(warm.Purge(ctx, s.w))
	}
	if !s.DryRun {
		s.outcome.Fail(upkeep.Finish(ctx, s.w, upkeep.FinishOptions{Wait: s.outcome.Dropped > 0}))
	}
	return nil
}
