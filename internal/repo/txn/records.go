package txn

import (
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
)

// UpdateRecord changes what is stored about a worktree.
func (tx *Tx) UpdateRecord(tree *view.Tree, change func(*state.Worktree)) error {
	wanted := tree.Record()
	change(&wanted)
	if wanted.Equal(tree.Record()) {
		return nil
	}
	after, err := tx.w.State.UpdateWorktree(tree.Admin, change)
	if err != nil {
		return err
	}
	tree.SetRecord(after)
	return nil
}

func (tx *Tx) saveLedger() error {
	if !tx.ledgerChanged {
		return nil
	}
	if err := tx.w.State.SaveLedger(tx.Ledger); err != nil {
		return err
	}
	tx.ledgerChanged = false
	tx.w.Step("ledger saved")
	return nil
}
