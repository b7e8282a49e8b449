package upkeep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/work/task"
)

// Expiry says what is dropped.
type Expiry struct {
	// Before is the cutoff: whatever was kept earlier is due.
	Before time.Time
	// Purge makes everything due that was kept before Now, except the checkpoints of existing checkouts.
	Purge bool
	Now   time.Time
	// Exempt lists the ids of rescues that stay, because the user has only just been told of them.
	Exempt []string
	DryRun bool
}

func (e Expiry) due(at time.Time) bool { return at.Before(e.Before) || e.Purge && at.Before(e.Now) }

// Expire drops the rescues, history, checkpoints and logs that are due. Finish then deletes their files.
func Expire(ctx context.Context, w *workspace.Workspace, expiry Expiry) result.Outcome {
	var outcome result.Outcome
	expireRescues(ctx, w, expiry, &outcome)
	if !expiry.DryRun {
		outcome.Fail(expireHistory(w, expiry))
		outcome.Fail(task.NewStore(w.State).DeleteLogs(expiry.due))
	}
	collected, err := expireCheckpoints(ctx, w, expiry)
	outcome.Fail(err)
	if expiry.Purge { // Thinning and expiry go on all the time, and are not worth a word.
		outcome.DroppedCheckpoints = collected.Dropped
		outcome.CheckpointsFreed = collected.Freed
	}
	return outcome
}

func expireRescues(ctx context.Context, w *workspace.Workspace, expiry Expiry, outcome *result.Outcome) {
	exempt := slices.Clone(expiry.Exempt)
	entries, err := w.Rescues.List()
	outcome.Fail(err)
	for _, unreported := range w.Rescues.UnreportedRescues() {
		exempt = append(exempt, unreported.ID)
	}
	drop := func(entry *rescue.Entry) error {
		size := entry.Size()
		if !expiry.DryRun {
			if err := entry.Drop(); err != nil {
				return fmt.Errorf("drop the rescue of %s: %w", entry.Name, err)
			}
		}
		outcome.Dropped++
		outcome.Freed += size
		return nil
	}
	for _, entry := range entries {
		switch {
		case !expiry.due(entry.At) || slices.Contains(exempt, entry.ID) || record.IsNewer(entry.CheckRecords()):
		case expiry.DryRun:
			outcome.Fail(drop(entry))
		default:
			outcome.Fail(withRescue(ctx, w, entry.ID, drop))
		}
	}
}

func expireHistory(w *workspace.Workspace, expiry Expiry) error {
	batches, err := w.Rescues.HistoryBatches()
	for _, batch := range batches {
		if at := state.TimeOf(batch); !at.IsZero() && expiry.due(at) {
			err = errors.Join(err, w.Rescues.DropHistory(batch))
		}
	}
	return err
}

// expireCheckpoints drops the checkpoints that are due or over the budget, and frees their space.
func expireCheckpoints(ctx context.Context, w *workspace.Workspace, expiry Expiry) (checkpoint.Collected, error) {
	all, err := w.Checkpoints.AllSeries()
	if err != nil || len(all) == 0 {
		return checkpoint.Collected{}, err
	}
	usual := checkpoint.Expiry{Now: time.Now(), Before: expiry.Before}
	hasDue := slices.ContainsFunc(all, func(series *checkpoint.Series) bool { return series.HasDue(usual) })
	if !expiry.Purge && !hasDue && w.Checkpoints.EstimatedSize() <= w.Config.KeepSize {
		return checkpoint.Collected{}, nil
	}
	mayBeInUse, err := seriesInUse(ctx, w)
	if err != nil {
		return checkpoint.Collected{}, err
	}
	due := func(series *checkpoint.Series, list []checkpoint.Checkpoint) []checkpoint.Checkpoint {
		limits := usual
		if expiry.Purge && !mayBeInUse(series.ID) {
			limits.Before = expiry.Now
		}
		at := series.Cursor()
		return limits.Due(list, cmp.Or(at.Next, at.Restored))
	}
	limits := checkpoint.Limits{Due: due, Budget: &w.Config.KeepSize}
	if expiry.DryRun {
		return w.Checkpoints.Forecast(limits)
	}
	return w.Checkpoints.Collect(ctx, limits)
}

// seriesInUse returns a test of whether a series belongs to a registered checkout. A worktree's
// record names its series, so while any record cannot be read, every series may be in use.
func seriesInUse(ctx context.Context, w *workspace.Workspace) (func(id string) bool, error) {
	worktrees, err := w.Repo.Worktrees(ctx)
	ids := map[string]bool{}
	anyUnreadable := false
	for _, worktree := range worktrees {
		ids[w.Checkpoints.SeriesOf(worktree).ID] = true
		if _, err := state.LoadWorktree(worktree.Admin); err != nil {
			anyUnreadable = true
		}
	}
	return func(id string) bool { return anyUnreadable || ids[id] }, err
}
