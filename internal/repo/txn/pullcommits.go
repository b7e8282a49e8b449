package txn

import (
	"context"
	"fmt"
	"maps"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/workspace"
)

// RecordPull records the commits of a pull request's head. Call it before any of them is checked out.
func RecordPull(ctx context.Context, w *workspace.Workspace, head lineage.Head) error {
	return changePullCommits(ctx, w, func(ctx context.Context, reviews *lineage.PullCommits) error { return reviews.Add(ctx, head) })
}

// Vouch records that the user has read the code of some commits.
func Vouch(ctx context.Context, w *workspace.Workspace, commits ...string) error {
	return changePullCommits(ctx, w, func(ctx context.Context, reviews *lineage.PullCommits) error { return reviews.Vouch(ctx, commits...) })
}

// VouchForCopies records that the commits in onto..tip are copies of commits that the user has vouched for.
func VouchForCopies(ctx context.Context, w *workspace.Workspace, onto, tip string) error {
	return changePullCommits(ctx, w, func(ctx context.Context, reviews *lineage.PullCommits) error {
		return reviews.VouchForCopies(ctx, onto, tip)
	})
}

// SaveUnreadFromRecords copies the unread marks that a ledger has lost from the branches' records, before those are deleted.
func SaveUnreadFromRecords(ctx context.Context, w *workspace.Workspace) error {
	return changePullCommits(ctx, w, func(context.Context, *lineage.PullCommits) error { return nil })
}

func changePullCommits(ctx context.Context, w *workspace.Workspace, change func(context.Context, *lineage.PullCommits) error) error {
	err := Change(ctx, w, func(ctx context.Context, tx *Tx) error {
		reviews, err := lineage.LoadPullCommits(ctx, w, tx.Ledger)
		if err != nil {
			return err
		}
		if err := change(ctx, reviews); err != nil {
			return err
		}
		if err := reviews.DropUnneeded(ctx); err != nil {
			return err
		}
		if !maps.Equal(tx.Ledger.PullCommits, reviews.Commits) {
			tx.Ledger.PullCommits = reviews.Commits
			tx.ledgerChanged = true
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("record which commits are unread: %w", err)
	}
	return nil
}
