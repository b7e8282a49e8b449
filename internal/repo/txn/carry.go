package txn

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/text"
)

// Carry moves uncommitted work from one checkout to a new worktree. It takes two rewinds: one writes the
// work into the new worktree, and one cleans the source.
//
// The source's plan is saved first, and the new worktree's second. That second save is the point of no return.
// The plans are then applied in the opposite order, so the source loses nothing until the new worktree has everything.
type Carry struct {
	// Name is the name of the new worktree.
	Name     string
	From, To *view.Tree
	// Write is the plan for the new worktree, and Clean the plan for the source.
	Write, Clean *checkpoint.Plan
}

// Carried says which steps of a carry were done.
type Carried struct {
	// Written is set if the work was written into the new worktree, and SourceCleaned if it was then taken out of the source.
	Written, SourceCleaned bool
	// ChangedMeanwhile lists the files that stay in a cleaned source, because someone changed them during the carry.
	ChangedMeanwhile []string
}

// Run moves the work. It does not hold the repository's lock while it writes the files to their temporary places.
// Like Undo.Run it starts no upkeep, because the caller holds the lease on the source's checkpoints.
func (c Carry) Run(ctx context.Context, caller *workspace.Workspace) (Carried, error) {
	w := new(*caller)
	w.StartReaper = nil
	var entry *journal.Entry
	err := Change(ctx, w, func(_ context.Context, tx *Tx) (err error) {
		entry, err = tx.beginCarry(c)
		return err
	})
	if entry == nil {
		return Carried{}, err
	}
	defer entry.Leave()
	var carried Carried
	if err == nil {
		carried, err = c.stageAndApply(ctx, w, entry)
	}
	if err != nil && swap.IsHalfDone(c.To.Admin) {
		return carried, fmt.Errorf("the move of the work stopped midway, and the next command tries to finish it: %w", err)
	}
	if err != nil {
		err = fmt.Errorf("the work was not carried: %w", err)
	}
	return carried, errors.Join(err, finishSwaps(c.From, c.To), entry.Done())
}

// beginCarry checks that both checkouts can change, and records the carry in the journal.
func (tx *Tx) beginCarry(c Carry) (*journal.Entry, error) {
	if tx.Current(c.From) == nil || tx.Current(c.To) == nil {
		return nil, swap.ErrMoved
	}
	if other := tx.UnfinishedAt(c.From.Path); other != nil {
		return nil, other.UnfinishedError()
	}
	for _, tree := range []*view.Tree{c.From, c.To} {
		if err := swap.Begin(tree.Admin, tree.Path); err != nil {
			return nil, fmt.Errorf("prepare to change %s: %w", tree.Path, err)
		}
	}
	return tx.recordIntent(journal.Intent{Kind: journal.Carry, Carry: &journal.CarryIntent{
		Name: c.Name,
		From: journal.CarrySide{Path: c.From.Path, Head: c.Clean.From},
		To:   journal.CarrySide{Path: c.To.Path, Head: c.Write.From},
	}})
}

// stageAndApply prepares both rewinds. It then takes the repository's lock, saves both plans and applies them.
func (c Carry) stageAndApply(ctx context.Context, w *workspace.Workspace, entry *journal.Entry) (carried Carried, err error) {
	write, err := swap.StageRewind(ctx, w.Repo, c.To.Worktree, c.Write)
	if err != nil {
		return carried, err
	}
	clean, err := swap.StageRewind(ctx, w.Repo, c.From.Worktree, c.Clean)
	if err != nil {
		return carried, err
	}
	w.Step("files staged")
	if err := swap.AwaitIndex(ctx, c.From.Admin); err != nil {
		return carried, err
	}
	err = Change(ctx, w, func(ctx context.Context, tx *Tx) (err error) {
		for _, rewind := range []*swap.Rewind{clean, write} {
			if err := rewind.SavePlan(ctx); err != nil {
				return err
			}
			w.Step("plan saved")
		}
		carried, err = tx.applyCarry(ctx, entry.Intent.Carry, c.From, c.To)
		return err
	})
	return carried, err
}

// applyCarry applies the saved plans, and can be repeated. If the source is gone, from is nil.
func (tx *Tx) applyCarry(ctx context.Context, intent *journal.CarryIntent, from, to *view.Tree) (Carried, error) {
	written, err := swap.ResumeRewind(ctx, tx.w, to.Admin, tx.unmovedHead(to, intent.To.Head))
	if err != nil {
		return Carried{}, err
	}
	if written == nil { // The new worktree has no saved plan, so the source must keep its work.
		return Carried{}, nil
	}
	carried := Carried{Written: true}
	if from == nil {
		return carried, nil
	}
	if len(written.Busy) > 0 {
		tx.w.Log.Warn(fmt.Sprintf("the work was copied to %s and also stays in %s, since these have changed in %[1]s: %[3]s", intent.Name, from.Path, text.FirstFew(written.Busy)))
		return carried, nil
	}
	cleaned, err := swap.ResumeRewind(ctx, tx.w, from.Admin, tx.unmovedHead(from, intent.From.Head))
	if err != nil && swap.IsHalfDone(from.Admin) {
		return carried, err
	}
	if err != nil {
		tx.w.Log.Warn(fmt.Sprintf("the work was copied to %s and also stays in %s: %v", intent.Name, from.Path, err))
		return carried, nil
	}
	carried.SourceCleaned = true
	if cleaned != nil && len(cleaned.Busy) > 0 {
		carried.ChangedMeanwhile = cleaned.Busy
		tx.w.Log.Warn(fmt.Sprintf("these stay in %s, since they have changed meanwhile: %s", from.Path, text.FirstFew(cleaned.Busy)))
	}
	return carried, nil
}

// unmovedHead returns a swap.Head that moves nothing, and only checks that HEAD is still at a position.
func (tx *Tx) unmovedHead(tree *view.Tree, at checkpoint.Position) swap.Head {
	return undoHead{tx, tree, &journal.UndoIntent{From: at, To: at, OldTip: at.Tip}}
}

// finishSwaps unlocks each checkout's index, and deletes its plan and temporary files. It skips a nil checkout.
func finishSwaps(trees ...*view.Tree) error {
	for _, tree := range trees {
		if tree == nil {
			continue
		}
		if err := swap.GiveUp(tree.Admin, tree.Path); err != nil {
			return fmt.Errorf("clear up in %s: %w", tree.Path, err)
		}
	}
	return nil
}

// resumeCarry finishes a carry that has passed the point of no return. Before that point, nothing has changed.
func (tx *Tx) resumeCarry(ctx context.Context, entry *journal.Entry) (outcome string, err error) {
	intent := entry.Intent.Carry
	from, to := tx.CheckoutAt(intent.From.Path), tx.CheckoutAt(intent.To.Path)
	clearGitLocks(ctx, tx.w, entry.Began())
	if to == nil || tx.FolderIsGone(to) {
		return intent.Name + " is gone, so it could not be finished", finishSwaps(from, to)
	}
	if !swap.HasBegun(to.Admin) { // The command had done everything but delete its intent.
		return "it had already ended", finishSwaps(from, to)
	}
	source := from
	if from != nil && tx.FolderIsGone(from) {
		source = nil
	}
	carried, failure := tx.applyCarry(ctx, intent, source, to)
	if failure != nil && swap.IsHalfDone(to.Admin) {
		return "", failure
	}
	outcome = "it was taken back, so the work is still in " + intent.From.Path
	if carried.Written {
		outcome = "it was finished, so the work is in " + intent.Name
	}
	if failure != nil {
		outcome += " (" + failure.Error() + ")"
	}
	return outcome, finishSwaps(from, to)
}
