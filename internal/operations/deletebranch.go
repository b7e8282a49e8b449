package operations

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
)

// deleteBranches deletes the departures' branches, if they are still where
// they were judged and no worktree uses them. For the others it clears DeleteBranch.
func (tx *tx) deleteBranches(ctx context.Context, departures []*departure, outcome *Outcome) error {
	w := tx.w
	doomed := func() []*departure {
		return slices.DeleteFunc(slices.Clone(departures), func(d *departure) bool { return !d.DeleteBranch })
	}
	spare := func(d *departure, reason, detail string) {
		d.DeleteBranch = false
		outcome.Kept = append(outcome.Kept, Kept{
			Name: d.Branch, Branch: d.Branch, Reason: reason, Detail: detail,
			Hints: []problem.Hint{problem.Run("check it again", "worktree-remove", d.Branch)},
		})
	}
	spareUsed := func(deleted bool) error {
		users, err := w.currentUsers(ctx)
		for _, d := range doomed() {
			if path, used := users[d.Branch]; used {
				spare(d, guard.InUse, "it is checked out in "+path)
				if deleted {
					err = errors.Join(err, w.repo.UpdateRefs(ctx, "activework: kept", git.RefUpdate{Name: git.Heads + d.Branch, New: d.Tip}))
				}
			}
		}
		return err
	}
	if len(doomed()) == 0 {
		return nil
	}
	if err := spareUsed(false); err != nil {
		return err
	}
	gone, err := w.deleteRefs(ctx, doomed(), spare, outcome)
	if err != nil {
		return err
	}
	w.step("branches deleted")
	// Git deletes a branch even while it is checked out, so one that was checked out just now is put back.
	if err := spareUsed(true); err != nil {
		return err
	}
	for _, d := range slices.Concat(doomed(), gone) {
		if tx.setBranch(d.Branch, nil); len(d.BranchConfig) > 0 {
			_ = w.repo.DropBranchConfig(ctx, d.Branch) // It fails if an earlier attempt dropped it.
		}
	}
	return nil
}

// deleteRefs deletes all at once, or failing that, sorts out which cannot go.
// It returns those that were gone already.
func (w *Workspace) deleteRefs(ctx context.Context, doomed []*departure, spare func(d *departure, reason, detail string), outcome *Outcome) (gone []*departure, err error) {
	remove := func(departures ...*departure) error {
		var updates []git.RefUpdate
		for _, d := range departures {
			updates = append(updates, git.RefUpdate{Name: git.Heads + d.Branch, Old: d.Tip})
		}
		return w.repo.UpdateRefs(ctx, "activework: deleted", updates...)
	}
	if remove(doomed...) == nil {
		return nil, nil
	}
	refs, err := w.repo.Refs(ctx, git.Heads)
	if err != nil {
		return nil, err
	}
	for _, d := range doomed {
		switch refs[git.Heads+d.Branch].OID {
		case "":
			// Its rescue, if it has one, may be all that holds the commits now.
			if !d.IsRescue() {
				d.DeleteBranch, gone = false, append(gone, d)
			}
		case d.Tip:
			if err := remove(d); err != nil {
				outcome.Failures = append(outcome.Failures, fmt.Errorf("delete the branch %s: %w", d.Branch, err))
				spare(d, guard.Unverified, "git could not delete it")
			}
		default:
			spare(d, guard.Unlanded, "it got a new commit while it was being checked")
		}
	}
	return gone, nil
}

// currentUsers reads the registry afresh for the branches that are in use.
func (w *Workspace) currentUsers(ctx context.Context) (map[string]string, error) {
	registry, err := w.repo.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	if w.repo.Bare { // Its HEAD is no checkout, but must not be left dangling.
		head := git.Worktree{Admin: w.repo.Common, Path: w.repo.Common, Main: true}
		if err := w.repo.ReadHead(ctx, &head); err != nil {
			return nil, err
		}
		registry = append(registry, head)
	}
	return branchUsers(registry)
}
