// Package txn holds everything that is done under the repository's lock. Each
// step records its intent first, and stands beside the code that finishes or
// undoes it after a crash.
package txn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/keep/rescue"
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
	// Tidied holds the husks that were cleared, and what was rescued from them.
	Tidied result.Outcome
	// Restores holds the interrupted restores that were finished.
	Restores []*journal.RestoreIntent
	// Announced holds the ids of the rescues that the user was told of for the first time.
	Announced []string
}

// Change runs do under the repository's lock, after finishing whatever earlier
// commands left undone, and saves its changes if it succeeds. No signal
// interrupts do, and no user's command may run inside it.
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

// Recover finishes interrupted operations, and clears vacant husks and abandoned temporary folders. It returns
// the state after that, and what it did, which the caller must report.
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

// RecoverAndLoad finishes interrupted operations and returns the current state.
// A dry run changes nothing, so it gets things as they are.
func RecoverAndLoad(ctx context.Context, w *workspace.Workspace, dryRun bool) (*view.View, error) {
	if dryRun {
		return view.Load(ctx, w)
	}
	v, recovered, err := Recover(ctx, w)
	Announce(w, recovered.Tidied)
	return v, err
}

// Locked holds the repository's lock around do, which a signal then no longer
// interrupts. It reads nothing, so it works while a file is damaged.
func Locked(ctx context.Context, w *workspace.Workspace, do func(context.Context) error) error {
	lock, err := w.State.Lock(ctx, w.ID, w.Patience)
	if err != nil {
		return err
	}
	defer lock.Unlock()
	ctx = context.WithoutCancel(ctx)
	if lock.Crashed != nil {
		clearUpAfterCrash(ctx, w, *lock.Crashed)
		lock.Recovered(w.ID)
	}
	if err := w.Repo.RememberRoot(); err != nil {
		return fmt.Errorf("note where the main checkout is: %w", err)
	}
	return do(ctx)
}

// ReapLater has the slow part of removals done in the background.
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
	tx.recovered.Announced = append(tx.recovered.Announced, reportRescues(w)...)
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

// commit saves the changes and mirrors the claims as git locks. A lock is
// lifted before its claim goes and set after its claim is written, so a crash
// in between leaves a claim without a lock, which the next commit mends.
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

// Announce tells of rescues that were made along the way of another command.
func Announce(w *workspace.Workspace, outcome result.Outcome) {
	rescues := result.Outcome{Rescued: outcome.Rescued}
	for _, line := range rescues.Describe(w.Repo.Root, false) {
		w.Log.Info(line.Text, line.Hints...)
	}
}

// AnnounceUnreported tells of the rescues that the background deletion has made, and returns them.
func AnnounceUnreported(w *workspace.Workspace) []*rescue.Entry {
	entries := w.Rescues.UnreportedRescues()
	for _, entry := range entries {
		message := fmt.Sprintf("Rescued from %s: %s", entry.Name, strings.Join(entry.Saved, ", "))
		w.Log.Info(message, result.RestoreHint(w.Rescues.NameOf(entry)))
	}
	return entries
}

// reportRescues is AnnounceUnreported for the last time. It returns the rescues' ids.
func reportRescues(w *workspace.Workspace) []string {
	var ids []string
	for _, entry := range AnnounceUnreported(w) {
		w.Rescues.MarkReported(entry.ID)
		ids = append(ids, entry.ID)
	}
	return ids
}

// RequestUpkeep has the next background run drop what had expired by the time of an id.
func RequestUpkeep(w *workspace.Workspace, id string) {
	_ = w.Rescues.RequestUpkeep(id) // The next request makes up for one that is lost.
}
