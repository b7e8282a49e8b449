package txn

import (
	"context"
	"errors"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
)

// Sync moves a worktree's branch, index and files to a state that was built aside, wholly or not at all.
type Sync struct {
	Tree *view.Tree
	Move swap.Move
	// Check is called under the lock, just before the move. An error stops the move.
	Check func(*view.View, *view.Tree) error
}

// Run makes the move. The repository's lock is free while files are written.
func (s Sync) Run(ctx context.Context, w *workspace.Workspace) error {
	var entry *journal.Entry
	err := Change(ctx, w, func(locked context.Context, tx *Tx) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		tree, err := tx.CheckoutToMove(locked, s.Move.Branch)
		if err != nil {
			return err
		}
		if tree == nil || tree != tx.Current(s.Tree) {
			return swap.ErrMoved
		}
		if err := s.Check(tx.View, tree); err != nil {
			return err
		}
		intent := &journal.AdvanceIntent{Branch: s.Move.Branch, Old: s.Move.Head.From, New: s.Move.Head.To, Path: tree.Path, Sync: true}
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
