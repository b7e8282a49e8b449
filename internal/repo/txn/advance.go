package txn

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Advance fast-forwards trunk, and the checkout that is on it, wholly or not at all. It sets
// intent.Path to that checkout, if there is one. The caller has the turn in the merge queue.
// Advance takes the repository's lock itself, and releases it while files are written.
func Advance(ctx context.Context, w *workspace.Workspace, intent *journal.AdvanceIntent, reason string) error {
	var tree *view.Tree
	var entry *journal.Entry
	err := Change(ctx, w, func(locked context.Context, tx *Tx) (err error) {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if tree, err = tx.CheckoutToMove(locked, intent.Branch); err != nil {
			return err
		}
		if tree == nil {
			return tx.advanceRef(locked, intent, reason)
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
	return runSwap(ctx, w, entry, swap.Forward(tree.Worktree, intent.Old, intent.New, reason))
}

// advanceRef moves a branch that no checkout is on.
func (tx *Tx) advanceRef(ctx context.Context, intent *journal.AdvanceIntent, reason string) error {
	repo := tx.w.Repo
	started := time.Now()
	failure := repo.UpdateRefs(ctx, reason, git.RefUpdate{Name: git.Heads + intent.Branch, Old: intent.Old, New: intent.New})
	if failure == nil {
		return nil
	}
	if git.Killed(failure) {
		clearGitLocks(ctx, tx.w, started)
	}
	switch now, err := repo.ResolveCommit(ctx, git.Heads+intent.Branch); {
	case err != nil || now == intent.Old:
		return errors.Join(failure, err)
	case now != intent.New:
		return swap.ErrMoved
	}
	return nil
}

// beginSwap prepares a checkout for a move, and records the intent.
func (tx *Tx) beginSwap(tree *view.Tree, intent *journal.AdvanceIntent) (*journal.Entry, error) {
	if err := swap.Begin(tree.Admin, tree.Path); err != nil {
		return nil, fmt.Errorf("prepare to move %s: %w", tree.Path, err)
	}
	return tx.recordIntent(journal.Intent{Kind: journal.Advance, Advance: intent})
}

// runSwap makes a move whose intent has been recorded, and ends the entry unless there is something left to recover.
func runSwap(ctx context.Context, w *workspace.Workspace, entry *journal.Entry, move swap.Move) error {
	defer entry.Leave()
	err := swap.Run(ctx, w, move)
	if git.Killed(err) || disk.Exists(filepath.Join(move.Admin, "HEAD.lock")) {
		clearGitLocks(context.WithoutCancel(ctx), w, entry.Began())
	}
	if swap.IsHalfDone(move.Admin) {
		return fmt.Errorf("%s is half moved, and the next command tries again: %w", move.Path, err)
	}
	if intent := entry.Intent.Advance; err == nil && intent.Record != nil {
		if err := SaveBranch(context.WithoutCancel(ctx), w, intent.Branch, *intent.Record); err != nil {
			return fmt.Errorf("%s has moved, and the next command finishes the job: %w", intent.Branch, err)
		}
		w.Step("branch recorded")
	}
	return errors.Join(err, entry.Done(), swap.Finish(move.Admin, move.Path))
}

// resumeAdvance finishes a move whose command died, or takes it back if anything has come in its way.
func (tx *Tx) resumeAdvance(ctx context.Context, entry *journal.Entry) error {
	if err := tx.resumeSwap(ctx, entry); err != nil {
		return err
	}
	return tx.recordAdvance(ctx, entry.Intent.Advance)
}

// recordAdvance saves the intent's record, if the branch has arrived. Someone may have committed on it since.
func (tx *Tx) recordAdvance(ctx context.Context, intent *journal.AdvanceIntent) error {
	if intent.Record == nil {
		return nil
	}
	tip, err := tx.w.Repo.ResolveCommit(ctx, git.Heads+intent.Branch)
	if err != nil || tip == "" || tip == intent.Old {
		return err
	}
	if tip != intent.New {
		if arrived, _ := tx.w.Repo.IsAncestor(ctx, intent.New, tip); !arrived { // Git may have pruned a commit that never arrived.
			return nil
		}
	}
	return saveBranch(ctx, tx.w, intent.Branch, *intent.Record)
}

func (tx *Tx) resumeSwap(ctx context.Context, entry *journal.Entry) error {
	tree := tx.CheckoutAt(entry.Intent.Advance.Path)
	if tree == nil {
		return nil
	}
	clearGitLocks(ctx, tx.w, entry.Began())
	failure := swap.Resume(ctx, tx.w, tree.Admin)
	if swap.IsHalfDone(tree.Admin) {
		return failure
	}
	if failure != nil {
		tx.w.Log.Warn(fmt.Sprintf("the interrupted %s was taken back: %v", entry.Intent, failure))
	}
	return swap.Finish(tree.Admin, tree.Path)
}
