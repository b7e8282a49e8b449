package txn

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// deletingBranches returns the intents that still mean to delete their branch.
func deletingBranches(intents []*journal.RemoveIntent) []*journal.RemoveIntent {
	return view.Select(intents, func(intent *journal.RemoveIntent) bool { return intent.DeleteBranch })
}

// branchDeletion deletes the branches of some removals.
type branchDeletion struct {
	*Tx
	intents []*journal.RemoveIntent
	outcome *result.Outcome
}

// deleteBranches deletes each intent's branch, if it is still at the commit that was checked and
// no worktree uses it. If a branch stays, deleteBranches clears DeleteBranch in its intent.
func (tx *Tx) deleteBranches(ctx context.Context, intents []*journal.RemoveIntent, outcome *result.Outcome) error {
	if len(deletingBranches(intents)) == 0 {
		return nil
	}
	d := branchDeletion{tx, intents, outcome}
	if _, err := d.keepThoseInUse(ctx); err != nil {
		return err
	}
	alreadyGone, err := d.deleteRefs(ctx)
	if err != nil {
		return err
	}
	tx.w.Step("branches deleted")
	// update-ref deletes a branch even while it is checked out. If someone checked one out just now, put it back.
	checkedOut, err := d.keepThoseInUse(ctx)
	if err != nil {
		return err
	}
	for _, intent := range checkedOut {
		if err := tx.w.Repo.UpdateRefs(ctx, "activework: kept", git.RefUpdate{Name: git.Heads + intent.Branch, New: intent.Tip}); err != nil {
			return fmt.Errorf("put the branch %s back: %w", intent.Branch, err)
		}
	}
	tx.forgetBranches(ctx, slices.Concat(deletingBranches(intents), alreadyGone))
	return nil
}

// keep gives up on deleting a branch, and says why.
func (d branchDeletion) keep(intent *journal.RemoveIntent, reason problem.Code, detail string) {
	intent.DeleteBranch = false
	d.outcome.Kept = append(d.outcome.Kept, result.Kept{
		Branch: intent.Branch, Reason: reason, Detail: detail,
		Hints: []problem.Hint{problem.RunOn("check it again", "worktree-remove", d.NameOfBranch(intent.Branch))},
	})
}

// keepThoseInUse reads the registry afresh, and keeps and returns the branches that a worktree depends on.
func (d branchDeletion) keepThoseInUse(ctx context.Context) ([]*journal.RemoveIntent, error) {
	users, err := d.w.Repo.BranchUsers(ctx)
	if err != nil {
		return nil, fmt.Errorf("find the branches that are checked out: %w", err)
	}
	var kept []*journal.RemoveIntent
	for _, intent := range deletingBranches(d.intents) {
		if path, used := users[intent.Branch]; used {
			d.keep(intent, problem.InUse, "it is checked out in "+path)
			kept = append(kept, intent)
		}
	}
	return kept, nil
}

// deleteRefs deletes all the branches at once. If that fails, it deletes them one by one.
// It returns the intents whose branch was gone already.
func (d branchDeletion) deleteRefs(ctx context.Context) (alreadyGone []*journal.RemoveIntent, err error) {
	intents := deletingBranches(d.intents)
	if d.deleteAtTips(ctx, intents...) == nil {
		return nil, nil
	}
	refs, err := d.w.Repo.Refs(ctx, git.Heads)
	if err != nil {
		return nil, fmt.Errorf("list the branches: %w", err)
	}
	for _, intent := range intents {
		switch refs[git.Heads+intent.Branch].OID {
		case "":
			if !intent.IsRescue() { // A rescue may be all that holds the commits now, so it goes ahead.
				intent.DeleteBranch = false
				alreadyGone = append(alreadyGone, intent)
			}
		case intent.Tip:
			if err := d.deleteAtTips(ctx, intent); err != nil {
				d.outcome.Fail(fmt.Errorf("delete the branch %s: %w", intent.Branch, err))
				d.keep(intent, problem.Unverified, "git could not delete it")
			}
		default:
			d.keep(intent, problem.Unlanded, "it got a new commit while it was being checked")
		}
	}
	return alreadyGone, nil
}

func (d branchDeletion) deleteAtTips(ctx context.Context, intents ...*journal.RemoveIntent) error {
	var updates []git.RefUpdate
	for _, intent := range intents {
		updates = append(updates, git.RefUpdate{Name: git.Heads + intent.Branch, Old: intent.Tip})
	}
	return d.w.Repo.UpdateRefs(ctx, "activework: deleted", updates...)
}
