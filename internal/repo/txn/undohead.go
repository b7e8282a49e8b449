package txn

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
)

// undoHead is the swap.Head of an undo. An undo and its recovery move refs only here, under the repository's lock.
type undoHead struct {
	tx     *Tx
	tree   *view.Tree
	intent *journal.UndoIntent
}

// Move takes the checkpoint's branch to its commit and its record, and then points HEAD at the checkpoint's position.
func (h undoHead) Move(ctx context.Context) error {
	const reason = "activework: undo"
	from, to := h.intent.From, h.intent.To
	head, tip, err := h.read(ctx)
	if err != nil {
		return err
	}
	if !isAt(head, from) && !isAt(head, to) || tip != h.intent.OldTip && tip != to.Tip {
		return swap.ErrMoved
	}
	g := h.tx.w.Repo.InGitDir(h.tree.Admin)
	if tip != to.Tip {
		if err := g.UpdateRefs(ctx, reason, git.RefUpdate{Name: git.Heads + to.Branch, Old: tip, New: to.Tip}); err != nil {
			return fmt.Errorf("move %s: %w", to.Branch, err)
		}
		h.tx.w.Step("branch moved")
	}
	if record := h.intent.Record; record != nil {
		if err := saveBranch(ctx, h.tx.w, to.Branch, *record); err != nil {
			return err
		}
	}
	switch {
	case isAt(head, to):
		return nil
	case to.Detached:
		return g.PointHead(ctx, "", to.Head, reason)
	}
	return g.PointHead(ctx, to.Branch, "", reason)
}

// recordAfterUndo returns the record that a branch has once an undo has moved it to a checkpoint, or nil if that stays as it is.
func (tx *Tx) recordAfterUndo(ctx context.Context, source checkpoint.Checkpoint, to checkpoint.Position) (*state.Branch, error) {
	branches, err := trunk.List(ctx, tx.w)
	if err != nil {
		return nil, err
	}
	present := branches.Record(to.Branch)
	if present.ID == "" { // An unreadable record must not stop an undo.
		return nil, nil
	}
	// If the checkpoint does not know the record, the parent stays, and nothing counts as taken in.
	earlier := state.Branch{Footing: present.Footing}
	if source.Record != nil && (source.Record.ID == present.ID || source.Record.ID == "") {
		earlier = *source.Record
	}
	record := present
	record.Footing = earlier.Footing
	record.Seen = present.Seen.Undone(earlier.Seen, to.Tip)
	if record.Equal(present) {
		return nil, nil
	}
	return &record, nil
}

// HasMoved reports whether the branch or HEAD has arrived.
func (h undoHead) HasMoved(ctx context.Context) (bool, error) {
	head, tip, err := h.read(ctx)
	branchArrived := tip == h.intent.To.Tip && tip != h.intent.OldTip
	return branchArrived || isAt(head, h.intent.To) && !isAt(head, h.intent.From), err
}

// read returns where HEAD is, and the commit of the checkpoint's branch.
func (h undoHead) read(ctx context.Context) (head git.Worktree, tip string, err error) {
	repo := h.tx.w.Repo
	head = git.Worktree{Admin: h.tree.Admin, Main: h.tree.Main}
	if err := repo.ReadHead(ctx, &head); err != nil || h.intent.To.Branch == "" {
		return head, "", err
	}
	tip, err = repo.BranchTip(ctx, h.intent.To.Branch)
	return head, tip, err
}

func isAt(head git.Worktree, position checkpoint.Position) bool {
	if position.Detached {
		return head.Detached == position.Head
	}
	return head.Branch == position.Branch
}
