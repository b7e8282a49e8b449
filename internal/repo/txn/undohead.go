package txn

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
)

// undoHead is the swap.Head of an undo. An undo and its recovery move refs only here, under the repository's lock.
type undoHead struct {
	tx     *Tx
	tree   *view.Tree
	intent *journal.UndoIntent
}

// Move takes the checkpoint's branch to its commit, and then points HEAD at the checkpoint's position.
func (h undoHead) Move(ctx context.Context) error {
	const reason = lineage.UndoReason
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
	switch {
	case isAt(head, to):
		return nil
	case to.Detached:
		return g.PointHead(ctx, "", to.Head, reason)
	}
	return g.PointHead(ctx, to.Branch, "", reason)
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
