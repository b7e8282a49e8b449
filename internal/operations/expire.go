package operations

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/rescue"
)

// expireRescues finishes earlier deletions, and drops the rescues that are due.
func (w *Workspace) expireRescues(ctx context.Context, opts CleanupOptions, outcome *Outcome) {
	fail := func(err error) {
		if err != nil {
			outcome.Failures = append(outcome.Failures, err)
		}
	}
	entries, err := w.vault.List()
	fail(err)
	for _, entry := range entries {
		fresh := slices.ContainsFunc(outcome.Rescued, func(r Rescued) bool { return r.ID == entry.ID })
		if fresh || !opts.Purge && time.Since(entry.At) < w.Retention() {
			continue
		}
		size, dropped := entry.Size(), true
		if !opts.DryRun {
			dropped, err = w.dropRescue(ctx, entry)
			fail(err)
		}
		if dropped {
			outcome.Dropped, outcome.Freed = outcome.Dropped+1, outcome.Freed+size
		}
	}
	if !opts.DryRun {
		fail(w.vault.Reap(ctx, rescue.ReapOptions{Wait: outcome.Dropped > 0}))
	}
}

func (w *Workspace) dropRescue(ctx context.Context, entry *rescue.Entry) (dropped bool, err error) {
	release, held, err := entry.Hold(ctx)
	if !held {
		return false, err
	}
	defer release()
	err = w.locked(ctx, func(ctx context.Context) error {
		// An interrupted restore has the first call on it.
		if _, err := w.begin(ctx); err != nil {
			return err
		}
		if current, err := w.vault.Find(entry.ID); current == nil {
			return err
		}
		dropped = true
		return entry.Drop(ctx)
	})
	if err != nil {
		return false, fmt.Errorf("drop the rescue of %s: %w", entry.Name, err)
	}
	return dropped, nil
}

// forgetDeletedBranches drops the records of branches that someone else
// deleted, so that a new branch of the same name is not taken for ours.
func (v *view) forgetDeletedBranches(ctx context.Context, b *branches) []error {
	stale := false
	for name := range v.ledger.Branches {
		stale = stale || b.tip(name) == ""
	}
	if !stale {
		return nil
	}
	if err := v.w.change(ctx, func(tx *tx) error { return tx.pruneLedger(ctx) }); err != nil {
		return []error{err}
	}
	return nil
}

func (tx *tx) pruneLedger(ctx context.Context) error {
	refs, err := tx.w.repo.Refs(ctx, git.Heads)
	if err != nil {
		return err
	}
	for name := range tx.ledger.Branches {
		if refs[git.Heads+name].OID == "" {
			tx.setBranch(name, nil)
		}
	}
	return nil
}

// Retention is how long rescues and logs are kept.
func (w *Workspace) Retention() time.Duration {
	return time.Duration(w.config.RescueDays) * 24 * time.Hour
}
