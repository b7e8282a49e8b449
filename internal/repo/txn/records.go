package txn

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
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

func (tx *Tx) rememberBranch(name string, branch state.Branch) {
	tx.Ledger.Branches[name] = branch
	tx.ledgerChanged = true
}

func (tx *Tx) forgetBranch(name string) {
	if _, known := tx.Ledger.Branches[name]; known {
		delete(tx.Ledger.Branches, name)
		tx.ledgerChanged = true
	}
}

// ForgetDeletedBranches drops the records of branches that someone else
// deleted, so that a new branch of the same name is not taken for ours. The
// record of a renamed branch moves to its new name.
func (tx *Tx) ForgetDeletedBranches(ctx context.Context) error {
	refs, err := tx.w.Repo.Refs(ctx, git.Heads)
	if err != nil {
		return fmt.Errorf("list the branches: %w", err)
	}
	renamed, err := tx.RenamedBranches(ctx)
	if err != nil {
		return err
	}
	for name, stored := range renamed {
		tx.rememberBranch(name, stored)
	}
	for name := range tx.Ledger.Branches {
		if refs[git.Heads+name].OID == "" {
			tx.forgetBranch(name)
		}
	}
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
