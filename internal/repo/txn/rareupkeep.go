package txn

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/activework/activework/internal/repo/workspace"
)

// upkeepInterval is the least time between two background deletions during one long command.
const upkeepInterval = time.Minute

// WithRareUpkeep returns a workspace that starts the background deletion at most once per upkeepInterval. Call the
// returned function at the end, to start any deletion that was put off.
func WithRareUpkeep(w *workspace.Workspace) (*workspace.Workspace, func(context.Context)) {
	rare := *w
	var last atomic.Int64
	var skipped atomic.Bool
	last.Store(time.Now().UnixNano())
	rare.StartReaper = func(ctx context.Context, root string) error {
		if time.Since(time.Unix(0, last.Load())) < upkeepInterval || w.StartReaper == nil {
			skipped.Store(true)
			return nil
		}
		last.Store(time.Now().UnixNano())
		return w.StartReaper(ctx, root)
	}
	return &rare, func(ctx context.Context) {
		if !skipped.Load() || w.StartReaper == nil {
			return
		}
		// ReapLater would not do: what was put off may be a push of shared claims, with nothing to delete.
		if err := w.StartReaper(ctx, w.Repo.Root); err != nil {
			w.Log.Warn(err.Error())
		}
	}
}
