// Package upkeep does the work that need not delay a command. It deletes trash, packs and
// thins rescues, and drops whatever has been kept for long enough.
//
// Start reading at Background, which calls Expire and then Finish.
package upkeep

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
)

// Background does the upkeep that removals and checkpoints have asked for. Nobody sees its output,
// so it never takes the repository's lock, and it marks no rescue as reported.
func Background(ctx context.Context, w *workspace.Workspace) error {
	requests := w.Rescues.UpkeepRequests()
	var latest time.Time
	for _, id := range requests {
		if at := state.TimeOf(id); at.After(latest) {
			latest = at
		}
	}
	var outcome result.Outcome
	if !latest.IsZero() {
		// Count back from the request, so that nothing which the requesting command kept is due, however short the retention.
		outcome = Expire(ctx, w, Expiry{Before: latest.Add(-w.Retention())})
	}
	outcome.Fail(Finish(ctx, w, FinishOptions{}))
	for _, id := range requests {
		outcome.Fail(w.Rescues.UpkeepDone(id))
	}
	return outcome.Err()
}

// FinishOptions adjust Finish.
type FinishOptions struct {
	// Wait waits for the entries that another process is working on.
	Wait bool
}

// Finish completes earlier removals, and lets go of what nothing needs any more.
func Finish(ctx context.Context, w *workspace.Workspace, opts FinishOptions) error {
	// Each step runs even if an earlier step has failed for some entry. The second Reap
	// meets the errors of the first again, and reports them.
	_ = w.Rescues.Reap(ctx, rescue.ReapOptions{Wait: opts.Wait, OnlyFindRescues: true})
	secureErr := PackRescues(ctx, w)
	reapErr := w.Rescues.Reap(ctx, rescue.ReapOptions{Wait: opts.Wait})
	releaseErr := releaseHolds(ctx, w)
	return errors.Join(secureErr, reapErr, releaseErr)
}

// PackRescues packs the rescues that have no pack.
func PackRescues(ctx context.Context, w *workspace.Workspace) error {
	unsecured := w.Rescues.WithoutPack()
	if len(unsecured) == 0 {
		return nil
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return err
	}
	var failed error
	for _, listed := range unsecured {
		err := withRescue(ctx, w, listed.ID, func(entry *rescue.Entry) error { return entry.Pack(ctx, branches.TrunkTips()) })
		failed = errors.Join(failed, err)
	}
	return failed
}

// withRescue calls do under a rescue's lease. It skips a rescue that is gone or cannot be
// read. It also skips a rescue whose restore is unfinished, because recovery needs that rescue.
func withRescue(ctx context.Context, w *workspace.Workspace, id string, do func(*rescue.Entry) error) error {
	entry, _ := w.Rescues.Find(id)
	if entry == nil {
		return nil
	}
	held, err := entry.Lease(ctx)
	if held == nil {
		return err
	}
	defer held.Release()
	intents, err := w.Journal.Entries()
	if err != nil {
		return err
	}
	restoring := func(other *journal.Entry) bool { return other.Intent.Restore != nil && other.Intent.Restore.ID == id }
	if slices.ContainsFunc(intents, restoring) {
		return nil
	}
	return do(entry)
}

// releaseHolds releases the holds whose rescue or history is gone. A collection releases those of checkpoints.
func releaseHolds(ctx context.Context, w *workspace.Workspace) error {
	return w.Holds.Release(ctx, func(label hold.Label) bool {
		switch label.Kind {
		case hold.Rescue:
			return w.Rescues.Has(label.ID)
		case hold.History:
			return w.Rescues.HasHistory(label.ID)
		}
		return true
	})
}
