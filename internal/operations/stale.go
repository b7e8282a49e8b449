package operations

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/contents"
	"github.com/activework/activework/internal/text"
)

// lastActive returns the latest sign of work under a claim: the claim itself,
// a move of HEAD, or a change to a file. It is zero if the claim's age is unknown.
func (h *held) lastActive(found *contents.Report) time.Time {
	last := h.ClaimedAt
	if last.IsZero() || h.tree == nil {
		return last
	}
	times := []time.Time{last, h.tree.LastMoved()}
	if found != nil {
		for _, rel := range slices.Concat(found.Changed, found.Untracked) {
			// A deleted file shows in the time of its folder.
			for path := filepath.Join(h.tree.Path, rel); len(path) >= len(h.tree.Path); path = filepath.Dir(path) {
				if info, err := os.Lstat(path); err == nil {
					times = append(times, info.ModTime())
					break
				}
			}
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// abandoned says why a claim is over although nobody released it, or is "".
func (v *view) abandoned(ctx context.Context, h *held, stale time.Duration) string {
	idle := func(last time.Time) bool { return stale > 0 && !last.IsZero() && time.Since(last) >= stale }
	switch {
	case h.Dead():
		return fmt.Sprintf("its process %d has ended", h.PID)
	case !idle(h.lastActive(nil)):
		return ""
	case h.tree == nil:
		return "idle for " + text.Age(h.ClaimedAt)
	}
	r := &removal{tree: h.tree}
	v.inspect(ctx, r)
	v.scan(ctx, []*removal{r})
	// A task run's claim lasts as long as the run, however long its agent thinks.
	if last := h.lastActive(r.contents); r.err == nil && len(r.users) == 0 && h.tree != v.here() && h.Run == "" && idle(last) {
		return "idle for " + text.Age(last)
	}
	return ""
}

// releaseAbandoned releases the claims that are over, and returns the view without them.
func (v *view) releaseAbandoned(ctx context.Context, opts CleanupOptions, outcome *Outcome) (*view, error) {
	var over []*held
	var reasons []ReleasedClaim
	for _, h := range v.held {
		if why := v.abandoned(ctx, h, opts.Stale); why != "" {
			over, reasons = append(over, h), append(reasons, ReleasedClaim{h.ID, why})
		}
	}
	if opts.DryRun || len(over) == 0 {
		v.forget(over...)
		outcome.Released = append(outcome.Released, reasons...)
		return v, nil
	}
	var released []ReleasedClaim
	err := v.w.change(ctx, func(tx *tx) error {
		v = tx.view
		var still []*held
		for i, was := range over {
			if now := slices.IndexFunc(tx.byID[was.ID], was.same); now >= 0 {
				still, released = append(still, tx.byID[was.ID][now]), append(released, reasons[i])
			}
		}
		return tx.release("", still...)
	})
	if err == nil {
		outcome.Released = append(outcome.Released, released...)
	}
	return v, err
}
