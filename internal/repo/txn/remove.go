package txn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/inspect"
)

// Remove carries out permitted removals, and reports them in outcome. If one removal
// fails, its files are put back, the failure is reported, and the other removals go on.
func (tx *Tx) Remove(ctx context.Context, permits []*inspect.Permit, outcome *result.Outcome) error {
	if len(permits) == 0 {
		return nil
	}
	intents := intentsOf(permits)
	tx.noteSlugSeeds(intents)
	if err := tx.noteBranchSettings(ctx, intents); err != nil {
		return fmt.Errorf("nothing was removed: %w", err)
	}
	// History is kept before the intent is recorded. Once there is an intent, recovery may delete the branch.
	if err := tx.keepHistory(ctx, permits); err != nil {
		return fmt.Errorf("nothing was removed: keep its history: %w", err)
	}
	entry, err := tx.recordIntent(journal.Intent{Kind: journal.Remove, Remove: intents})
	if err != nil {
		return fmt.Errorf("nothing was removed: %w", err)
	}
	defer entry.Leave()
	RequestUpkeep(tx.w, intents[0].ID)

	var taken []*inspect.Permit
	var notPutBack error
	for _, permit := range permits {
		intent := permit.Intent()
		if !intent.NeedsRescueEntry() {
			taken = append(taken, permit)
			continue
		}
		staged := tx.w.Rescues.Staged(intent.Manifest)
		if err := staged.Take(ctx, permit.OccupiedFolders, permit.KeptByGit); err != nil {
			outcome.Fail(fmt.Errorf("%s was not removed: %w", intent.Name, err))
			notPutBack = errors.Join(notPutBack, staged.PutBack(ctx), tx.ForgetHistory(intent.ID))
			continue
		}
		tx.w.Step("taken")
		taken = append(taken, permit)
	}
	err = tx.finishRemove(ctx, taken, outcome)
	if err != nil || notPutBack != nil {
		return errors.Join(notPutBack, err)
	}
	return entry.Done()
}

func intentsOf(permits []*inspect.Permit) []*journal.RemoveIntent {
	intents := make([]*journal.RemoveIntent, len(permits))
	for i, permit := range permits {
		intents[i] = permit.Intent()
	}
	return intents
}

// noteBranchSettings copies each branch's git configuration into its intent, so that a restore can bring it back.
func (tx *Tx) noteBranchSettings(ctx context.Context, intents []*journal.RemoveIntent) error {
	if len(deletingBranches(intents)) == 0 {
		return nil
	}
	settings, err := tx.w.Repo.BranchConfig(ctx)
	if err != nil {
		return fmt.Errorf("read the branches' settings: %w", err)
	}
	for _, intent := range intents {
		intent.BranchConfig = settings[intent.Branch]
	}
	return nil
}

// resumeRemove finishes the removals of a dead command that had passed the
// point of no return, and undoes the others.
func (tx *Tx) resumeRemove(ctx context.Context, entry *journal.Entry) error {
	var taken []*inspect.Permit
	for _, intent := range entry.Intent.Remove {
		staged := tx.w.Rescues.Staged(intent.Manifest)
		switch {
		case !intent.NeedsRescueEntry() || staged.Taken() || staged.HasLeftStaging():
			taken = append(taken, inspect.PermitFromJournal(intent))
		case intent.Kind == rescue.Worktree && !disk.Exists(intent.Admin): // It has been deleted for good.
			taken = append(taken, inspect.PermitFromJournal(intent))
		default:
			if err := errors.Join(staged.PutBack(ctx), tx.ForgetHistory(intent.ID)); err != nil {
				return err
			}
		}
	}
	var outcome result.Outcome
	err := tx.finishRemove(ctx, taken, &outcome)
	Announce(tx.w, outcome)
	for _, rescued := range outcome.Rescued {
		tx.recovered.Announced = append(tx.recovered.Announced, rescued.ID)
	}
	return err
}

// finishRemove does the steps that follow the move of the folders. Every step can be repeated.
// A moved folder is filed and reported even if another step fails, so that the user can find it.
func (tx *Tx) finishRemove(ctx context.Context, permits []*inspect.Permit, outcome *result.Outcome) error {
	recordErr := tx.recordRemovals(ctx, intentsOf(permits), outcome)
	for _, permit := range permits {
		rescueDir, err := tx.fileEntry(ctx, permit.Intent())
		if err != nil {
			return errors.Join(recordErr, err)
		}
		if recordErr == nil {
			permit.Report(outcome, rescueDir)
		} else {
			permit.ReportMove(outcome, rescueDir)
		}
	}
	if recordErr != nil {
		return fmt.Errorf("the removal is not finished, and the next command tries again: %w", recordErr)
	}
	return nil
}

// recordRemovals ends the claims, deletes the branches, and saves the state.
func (tx *Tx) recordRemovals(ctx context.Context, intents []*journal.RemoveIntent, outcome *result.Outcome) error {
	for _, intent := range intents {
		if intent.Kind == rescue.Worktree {
			tx.DropTree(intent.Path)
		}
		if intent.Path != "" && rescue.IsHusk(intent.Path) {
			tx.RememberHusk(intent.Path, state.Husk{Name: intent.Name, Removal: cmp.Or(intent.After, intent.ID)})
		}
		if err := tx.endClaims(intent); err != nil {
			return err
		}
	}
	if err := tx.deleteBranches(ctx, intents, outcome); err != nil {
		return err
	}
	return tx.commit(ctx)
}

// keepHistory keeps the tips and reflogs of the worktrees and branches that get no rescue.
func (tx *Tx) keepHistory(ctx context.Context, permits []*inspect.Permit) error {
	var histories []*rescue.History
	for _, intent := range intentsOf(permits) {
		takesSomething := intent.Kind == rescue.Worktree || intent.DeleteBranch
		if !takesSomething || intent.IsRescue() || intent.SafeToDelete {
			continue
		}
		history := &rescue.History{Manifest: intent.Manifest, Deleted: intent.DeleteBranch}
		if intent.Kind == rescue.Worktree {
			history.Checkpoints = tx.w.Checkpoints.SeriesOf(git.Worktree{Admin: intent.Admin}).ID
		}
		histories = append(histories, history)
	}
	return tx.w.Rescues.KeepHistory(ctx, histories, permits[0].KeptByGit)
}

// ForgetHistory drops what was kept of a removal that has been undone or restored.
func (tx *Tx) ForgetHistory(id string) error { return tx.w.Rescues.ForgetHistory(id) }

// fileEntry files a staged entry: it moves the entry to the rescues or the trash, and returns its folder.
func (tx *Tx) fileEntry(ctx context.Context, intent *journal.RemoveIntent) (string, error) {
	if !intent.NeedsRescueEntry() {
		return "", nil
	}
	staged := tx.w.Rescues.Staged(intent.Manifest)
	if !staged.Taken() { // An earlier try has filed it.
		return filepath.Join(tx.w.Rescues.RescuesDir(), intent.ID), nil
	}
	if intent.Kind == rescue.Branch && !intent.DeleteBranch { // The branch stayed after all.
		intent.Saved = nil
		return "", staged.PutBack(ctx)
	}
	if err := staged.LeaveStaging(); err != nil {
		return "", fmt.Errorf("file the rescue of %s: %w", intent.Name, err)
	}
	tx.w.Step("published")
	return staged.Dir(), nil
}

func (tx *Tx) endClaims(intent *journal.RemoveIntent) error {
	var ended []*view.Claim
	for _, id := range intent.Claims {
		for _, claim := range tx.ClaimsWithID(id) {
			// Another claim may have the same id, and a worktree of its own.
			hasOtherTree := claim.Tree != nil && !claim.Tree.Main && tx.TreeAt(claim.Tree.Path) == claim.Tree
			if !hasOtherTree && !slices.Contains(ended, claim) {
				ended = append(ended, claim)
			}
		}
	}
	if !intent.Forget {
		return tx.Release(intent.Commit, ended...)
	}
	tx.File.Drop(storedClaims(ended)...)
	tx.DropClaims(ended...)
	return nil
}

// RemoveOne is Remove for a single permit. If that removal fails, RemoveOne returns the failure.
func (tx *Tx) RemoveOne(ctx context.Context, permit *inspect.Permit) (result.Outcome, error) {
	var outcome result.Outcome
	err := tx.Remove(ctx, []*inspect.Permit{permit}, &outcome)
	return outcome, errors.Join(err, outcome.Err())
}
