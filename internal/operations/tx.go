package operations

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/activework/activework/internal/state"
)

// tx is a view that was read under the repository's lock, and may be changed.
type tx struct {
	*view
	// tidied is what was cleared up before the caller's own change.
	tidied      Outcome
	ledgerDirty bool
}

// change runs do under the repository's lock, after finishing whatever earlier
// commands left undone, and saves its changes if it succeeds. No user's
// command may run inside do.
func (w *Workspace) change(ctx context.Context, do func(*tx) error) error {
	err := w.transact(ctx, do)
	w.reapLater(ctx)
	return err
}

// transact is change without starting the background deletion.
func (w *Workspace) transact(ctx context.Context, do func(*tx) error) error {
	return w.locked(ctx, func(ctx context.Context) error {
		tx, err := w.begin(ctx)
		if err != nil {
			return err
		}
		if err := do(tx); err != nil {
			return err
		}
		return tx.commit(ctx)
	})
}

// locked holds the lock around do, which a signal then no longer interrupts.
func (w *Workspace) locked(ctx context.Context, do func(context.Context) error) error {
	lock, err := w.state.Lock(ctx, w.id, w.opts.Patience)
	if err != nil {
		return err
	}
	defer lock.Unlock()
	ctx = context.WithoutCancel(ctx)
	if lock.Crashed != nil {
		w.afterCrash(ctx, *lock.Crashed)
		lock.Recovered(w.id)
	}
	if err := w.repo.RememberRoot(); err != nil {
		return err
	}
	return do(ctx)
}

func (w *Workspace) reapLater(ctx context.Context) {
	if !w.vault.Pending() || w.opts.Detach != nil && w.opts.Detach(w.repo.Root) == nil {
		return
	}
	if err := w.Reap(ctx); err != nil {
		w.log.Warn(err.Error())
	}
}

func (w *Workspace) begin(ctx context.Context) (*tx, error) {
	tx := &tx{view: &view{w: w}}
	if err := tx.reload(ctx); err != nil {
		return nil, err
	}
	if err := tx.recover(ctx); err != nil {
		return nil, err
	}
	w.announceNews(true)
	return tx, tx.clearHusks(ctx)
}

func (tx *tx) reload(ctx context.Context) error {
	v, err := tx.w.look(ctx)
	if err == nil {
		v.resumed = tx.resumed
		tx.view, tx.ledgerDirty = v, false
	}
	return err
}

// settle returns a view to plan from, with nothing half done in it. A dry run
// changes nothing, so it plans from things as they are.
func (w *Workspace) settle(ctx context.Context, dryRun bool) (v *view, tidied Outcome, err error) {
	if dryRun {
		v, err = w.look(ctx)
		return v, tidied, err
	}
	err = w.transact(ctx, func(tx *tx) error {
		v, tidied = tx.view, tx.tidied
		return nil
	})
	return v, tidied, err
}

// commit saves the changes and mirrors the claims as git locks. A lock is
// lifted before its claim goes and set after its claim is written, so a crash
// in between leaves a claim without a lock, which the next commit mends.
func (tx *tx) commit(ctx context.Context) error {
	w := tx.w
	var unlocked []*tree
	for _, t := range tx.trees {
		if t.mirror != nil && len(t.held) == 0 {
			if err := t.Unlock(); err != nil {
				return err
			}
			t.Locked, t.mirror, unlocked = false, nil, append(unlocked, t)
			w.step("unlocked")
		}
	}
	if tx.file.Changed() {
		if err := w.claims.Save(ctx, tx.file); err != nil {
			for _, t := range unlocked {
				err = alsoFailed(err, t.Lock(t.LockReason))
			}
			return err
		}
		w.step("claims saved")
	}
	if tx.ledgerDirty {
		if err := w.state.SaveLedger(tx.ledger); err != nil {
			return err
		}
		tx.ledgerDirty = false
		w.step("ledger saved")
	}
	var failed error
	for _, t := range tx.trees {
		if t.needsLock() {
			failed = errors.Join(failed, t.lock())
		}
	}
	return failed
}

func (t *tree) needsLock() bool {
	if len(t.held) == 0 || t.foreignLock() || !t.held[0].InFile() {
		return false
	}
	return t.mirror == nil || t.held[0].LockReason(t.lockedAt) != t.LockReason
}

func (t *tree) lock() error {
	claim, now := t.held[0].Claim, time.Now()
	if err := t.Lock(claim.LockReason(now)); err != nil {
		return err
	}
	t.Locked, t.LockReason, t.mirror, t.lockedAt = true, claim.LockReason(now), &claim, now
	return nil
}

// dropTree takes a removed worktree out of the view.
func (tx *tx) dropTree(path string) {
	tx.trees = slices.DeleteFunc(slices.Clone(tx.trees), func(t *tree) bool { return t.Path == path })
	delete(tx.byPath, path)
}

func (tx *tx) setBranch(name string, record *state.Branch) {
	if _, known := tx.ledger.Branches[name]; record != nil {
		tx.ledger.Branches[name], tx.ledgerDirty = *record, true
	} else if known {
		delete(tx.ledger.Branches, name)
		tx.ledgerDirty = true
	}
}

func (tx *tx) forgetHusk(path string) {
	if _, known := tx.ledger.Husks[path]; known {
		delete(tx.ledger.Husks, path)
		tx.ledgerDirty = true
	}
}
