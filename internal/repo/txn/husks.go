package txn

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/inspect"
)

// clearHusks removes the husks that no process stands in. A husk that cannot be removed does not stop the command.
func (tx *Tx) clearHusks(ctx context.Context) error {
	vacant, err := tx.VacantHusks(ctx)
	if err != nil || len(vacant) == 0 {
		return err
	}
	for _, path := range vacant {
		if !rescue.IsHusk(path) {
			tx.forgetHusk(path)
			continue
		}
		err := tx.clearHusk(ctx, path)
		switch {
		case err == nil:
			tx.recovered.Tidied.ClearedHusks = append(tx.recovered.Tidied.ClearedHusks, path)
			tx.forgetHusk(path)
		case !problem.IsRefusal(err): // Doctor explains what the guards keep.
			tx.w.Log.Warn(fmt.Sprintf("cannot clear the empty folder of the removed worktree %s: %v", path, err))
		}
	}
	return tx.commit(ctx)
}

func (tx *Tx) clearHusk(ctx context.Context, path string) error {
	husk, err := inspect.CheckHusk(ctx, tx.View, path)
	if err != nil {
		return err
	}
	if husk.Permit == nil {
		return tx.w.Rescues.RemoveHusk(path, husk.Folders)
	}
	outcome, err := tx.RemoveOne(ctx, husk.Permit)
	tx.recovered.Tidied.Rescued = append(tx.recovered.Tidied.Rescued, outcome.Rescued...)
	return err
}

// emptyHusk rescues what was written into a husk that is about to be reused.
func (tx *Tx) emptyHusk(ctx context.Context, path string) error {
	husk, err := inspect.CheckHuskForReuse(ctx, tx.View, path)
	if err != nil || husk.Permit == nil {
		return err
	}
	outcome, err := tx.RemoveOne(ctx, husk.Permit)
	Announce(tx.w, outcome)
	return err
}

// RememberHusk records a husk, for a later command to clear.
func (tx *Tx) RememberHusk(path string, husk state.Husk) {
	tx.Ledger.Husks[path] = husk
	tx.ledgerChanged = true
}

func (tx *Tx) forgetHusk(path string) {
	if _, known := tx.Ledger.Husks[path]; known {
		delete(tx.Ledger.Husks, path)
		tx.ledgerChanged = true
	}
}
