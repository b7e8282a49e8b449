// Package txn takes the repository's lock, and has the changes that are made under it.
//
// A creation, a removal, a restore, an undo, a rename, a carry and a move of a checkout each record an
// intent in the journal before they act. The code that finishes or undoes such an operation after a crash is in the
// operation's file, or for a creation in rollback.go. recover.go lists these recoveries.
//
// Start reading at Change, and then at Tx.Remove for a whole operation.
package txn

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/tempdir"
)

// Tx is a view that was read under the repository's lock, and may be changed.
type Tx struct {
	*view.View
	w *workspace.Workspace
	// recovered is what was cleared up before the caller's own change.
	recovered     Recovered
	ledgerChanged bool
}

// Recovered is what a transaction cleared up as it began.
type Recovered struct {
	// Tidied lists the husks that were cleared, and what was rescued from them.
	Tidied result.Outcome
	// Restores lists the interrupted restores that were finished.
	Restores []*journal.RestoreIntent
	// Undos lists the interrupted undos that were finished.
	Undos []FinishedUndo
	// Announced lists the ids of the rescues that the user was told of for the first time.
	Announced []string
}

// Change runs do under the repository's lock, after finishing whatever earlier
// commands left undone, and saves its changes if it succeeds. No signal
// interrupts do, and no user's command may run inside it.
// The exception is git's reference-transaction hook, which git runs whenever do changes a branch.
func Change(ctx context.Context, w *workspace.Workspace, do func(context.Context, *Tx) error) error {
	defer ReapLater(ctx, w)
	return Locked(ctx, w, func(ctx context.Context) error {
		tx, err := begin(ctx, w)
		if err != nil {
			return err
		}
		Announce(w, tx.recovered.Tidied)
		if err := do(ctx, tx); err != nil {
			return err
		}
		return tx.commit(ctx)
	})
}

// Recover finishes interrupted operations, and clears vacant husks and abandoned temporary
// folders. It returns the view after that, and what it did. The caller must report Recovered.Tidied.
func Recover(ctx context.Context, w *workspace.Workspace) (*view.View, Recovered, error) {
	tempdir.Sweep()
	var tx *Tx
	err := Locked(ctx, w, func(ctx context.Context) (err error) {
		if tx, err = begin(ctx, w); err != nil {
			return err
		}
		return tx.commit(ctx)
	})
	if err != nil {
		return nil, Recovered{}, err
	}
	return tx.View, tx.recovered, nil
}

// LoadToChange is RecoverAndLoad, except in a dry run. A dry run must change nothing, so it only loads the view.
func LoadToChange(ctx context.Context, w *workspace.Workspace, dryRun bool) (*view.View, error) {
	if dryRun {
		return view.Load(ctx, w)
	}
	return RecoverAndLoad(ctx, w)
}

// RecoverAndLoad finishes interrupted operations and returns the current state.
func RecoverAndLoad(ctx context.Context, w *workspace.Workspace) (*view.View, error) {
	v, recovered, err := Recover(ctx, w)
	Announce(w, recovered.Tidied)
	return v, err
}

// Locked calls do under the repository's lock. A signal does not interrupt do.
// Locked reads no records, so it works while one is damaged.
func Locked(ctx context.Context, w *workspace.Workspace, do func(context.Context) error) error {
	lock, err := w.State.Lock(ctx, w.ID, w.Patience)
	if err != nil {
		return err
	}
	defer lock.Unlock()
	ctx = context.WithoutCancel(ctx)
	if lock.Crashed != nil {
		clearUpAfterCrash(ctx, w, *lock.Crashed)
		lock.SetHolder(w.ID)
	}
	if err := w.Repo.RememberRoot(); err != nil {
		return fmt.Errorf("note where the main checkout is: %w", err)
	}
	return do(ctx)
}

// ReapLater starts the background process that does the slow part of removals, if anything is waiting for it.
func ReapLater(ctx context.Context, w *workspace.Workspace) {
	if !w.Rescues.Pending() {
		return
	}
	if w.StartReaper == nil {
		return
	}
	if err := w.StartReaper(ctx, w.Repo.Root); err != nil {
		w.Log.Warn(err.Error())
	}
}

func begin(ctx context.Context, w *workspace.Workspace) (*Tx, error) {
	tx := &Tx{w: w}
	if err := tx.reload(ctx); err != nil {
		return nil, err
	}
	if err := tx.recover(ctx); err != nil {
		return nil, err
	}
	tx.recovered.Announced = append(tx.recovered.Announced, announceAndMarkReported(w)...)
	if err := tx.clearHusks(ctx); err != nil {
		return nil, err
	}
	return tx, nil
}

func (tx *Tx) reload(ctx context.Context) error {
	v, err := view.Load(ctx, tx.w)
	if err != nil {
		return err
	}
	tx.View = v
	tx.ledgerChanged = false
	return nil
}

// commit saves the changes and mirrors the claims as git locks. A lock is lifted
// before its claim goes, and set after its claim is written. So a crash can only
// leave a claim without a lock, and the next commit sets that lock.
func (tx *Tx) commit(ctx context.Context) error {
	unlocked, err := tx.liftStaleLocks()
	if err != nil {
		return err
	}
	if err := tx.saveClaims(ctx); err != nil {
		for _, tree := range unlocked {
			err = errors.Join(err, tree.Lock(tree.LockReason))
		}
		return err
	}
	if err := tx.saveLedger(); err != nil {
		return err
	}
	return tx.mirrorClaims()
}

// RequestUpkeep asks the background process to drop whatever had expired when id was made.
func RequestUpkeep(w *workspace.Workspace, id string) {
	_ = w.Rescues.RequestUpkeep(id) // The next request makes up for one that is lost.
}
