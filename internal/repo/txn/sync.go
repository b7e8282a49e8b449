package txn

import (
	"context"
	"errors"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
)

// Sync moves a branch, with its checkout and its record, to a state that was built aside, wholly or not at all.
type Sync struct {
	// Tree is nil for a branch that is not checked out.
	Tree *view.Tree
	Move swap.Move
	// Record is the branch's new record, or nil if that stays as it is.
	Record *state.Branch
	// Check is called under the lock, just before the move. An error stops the move.
	Check func(*view.View, *view.Tree) error
}

// Run makes the move. The repository's lock is free while files are written.
func (s Sync) Run(ctx context.Context, w *workspace.Workspace) error {
	intent := &journal.AdvanceIntent{Branch: s.Move.Branch, Old: s.Move.Head.From, New: s.Move.Head.To, Sync: true, Record: s.Record}
	var entry *journal.Entry
	err := Change(ctx, w, func(locked context.Context, tx *Tx) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		tree, err := tx.CheckoutToMove(locked, s.Move.Branch)
		if err != nil {
			return err
		}
		if (tree == nil) != (s.Tree == nil) || tree != nil && tree != tx.Current(s.Tree) {
			return swap.ErrMoved
		}
		if err := s.Check(tx.View, tree); err != nil {
			return err
		}
		if tree == nil {
			return tx.syncRef(locked, intent, s.Move.Reason)
		}
		intent.Path = tree.Path
		entry, err = tx.beginSwap(tree, intent)
		return err
	})
	if entry == nil {
		return err
	}
	if err != nil {
		return errors.Join(err, entry.Done())
	}
	return runSwap(ctx, w, entry, s.Move)
}

// syncRef moves a branch that no checkout is on, and saves its record.
func (tx *Tx) syncRef(ctx context.Context, intent *journal.AdvanceIntent, reason string) error {
	entry, err := tx.recordIntent(journal.Intent{Kind: journal.Advance, Advance: intent})
	if err != nil {
		return err
	}
	defer entry.Leave()
	if err := tx.advanceRef(ctx, intent, reason); err != nil {
		return errors.Join(err, entry.Done())
	}
	tx.w.Step("branch moved")
	if err := tx.recordAdvance(ctx, intent); err != nil {
		return err
	}
	return entry.Done()
}
