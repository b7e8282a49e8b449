package txn

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/journal"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/state"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/workspace"
)

// Restore brings a rescue back. The caller holds the rescue, and has refilled it.
func (tx *Tx) Restore(ctx context.Context, rescued *rescue.Entry, intent *journal.RestoreIntent) error {
	if rescued.Kind == rescue.Worktree {
		if err := tx.makeRoom(ctx, intent.Path); err != nil {
			return err
		}
		if err := tx.exclude(intent.Name, intent.Path); err != nil {
			return err
		}
	}
	entry, err := tx.record(journal.Intent{Restore: intent})
	if err != nil {
		return err
	}
	defer entry.Leave()
	if err := tx.startRestore(ctx, rescued, intent); err != nil {
		// Up to here a failure leaves the rescue whole, so there is nothing to resume.
		return errors.Join(fmt.Errorf("restore %s: %w", rescued.Name, err), entry.Done())
	}
	clashes, err := tx.finishRestore(ctx, rescued, intent)
	if err != nil {
		return fmt.Errorf("restore %s: %w", rescued.Name, err)
	}
	if err := entry.Done(); err != nil {
		return err
	}
	if len(clashes) > 0 {
		return problem.New(problem.Refused, problem.Exists, "Not overwritten, and still in the rescue: %s", text.Some(clashes)).
			Hint(problem.RunOn("get them elsewhere", "restore", rescued.ID, "--as", intent.Name+"-restored"))
	}
	return nil
}

// resumeRestore takes a dead command's restore to its end, from any point.
func (tx *Tx) resumeRestore(ctx context.Context, intent *journal.RestoreIntent) error {
	rescued, err := tx.w.Rescues.Find(intent.ID)
	if err != nil {
		return err
	}
	if rescued == nil { // It had been dropped, which is the last step.
		err = tx.w.Rescues.Unanchor(ctx, intent.ID)
	} else if err = tx.startRestore(ctx, rescued, intent); err == nil {
		_, err = tx.finishRestore(ctx, rescued, intent)
	}
	if err != nil {
		return err
	}
	tx.recovered.Restores = append(tx.recovered.Restores, intent)
	return nil
}

// startRestore makes the branch and brings the files near. It can be repeated.
func (tx *Tx) startRestore(ctx context.Context, rescued *rescue.Entry, intent *journal.RestoreIntent) error {
	if intent.Branch != "" && rescued.Tip != "" {
		if err := tx.restoreBranch(ctx, rescued, intent.Branch); err != nil {
			return fmt.Errorf("make the branch %s: %w", intent.Branch, err)
		}
		tx.w.Step("branch made")
	}
	if rescued.Kind == rescue.Branch {
		return nil
	}
	return rescued.Ship(intent.Path)
}

func (tx *Tx) restoreBranch(ctx context.Context, rescued *rescue.Entry, branch string) error {
	repo := tx.w.Repo
	tip, err := repo.Commit(ctx, git.Heads+branch)
	if err != nil {
		return err
	}
	if tip == "" {
		if err := repo.UpdateRefs(ctx, "activework: restored", git.RefUpdate{Name: git.Heads + branch, New: rescued.Tip}); err != nil {
			return err
		}
	}
	if branch == rescued.Branch {
		if err := repo.SetBranchConfig(ctx, branch, rescued.BranchConfig); err != nil {
			return err
		}
	}
	if rescued.Managed != nil {
		tx.rememberBranch(branch, *rescued.Managed)
	}
	return nil
}

// finishRestore moves the files into place and registers the worktree. It
// returns the files whose place was taken, which stay in the rescue.
func (tx *Tx) finishRestore(ctx context.Context, rescued *rescue.Entry, intent *journal.RestoreIntent) (clashes []string, err error) {
	tx.w.Step("shipped")
	if rescued.Kind != rescue.Branch {
		if clashes, err = rescued.Unpack(ctx, intent.Path); err != nil {
			return nil, err
		}
		tx.w.Step("unpacked")
	}
	if rescued.Kind == rescue.Worktree {
		if err := tx.reregister(ctx, rescued, intent); err != nil {
			return nil, err
		}
	}
	if err := tx.commit(ctx); err != nil {
		return nil, err
	}
	if len(clashes) > 0 {
		return clashes, rescued.KeepRest(ctx)
	}
	return nil, rescued.Drop(ctx)
}

func (tx *Tx) reregister(ctx context.Context, rescued *rescue.Entry, intent *journal.RestoreIntent) error {
	if err := rescued.Register(ctx, intent.Place); err != nil {
		return err
	}
	tx.forgetHusk(intent.Path)
	tree := tx.TreeAt(intent.Path)
	if tree == nil {
		tree = tx.AddTree(git.Worktree{Admin: intent.Admin, Path: intent.Path})
	}
	err := tx.UpdateRecord(tree, func(stored *state.Worktree) {
		stored.Name = intent.Name
		stored.Task = ""
		stored.Scratch = false
	})
	if err != nil {
		return err
	}
	return tx.AssignPort(tree)
}

// DropRescue gives a rescue up, and reports whether it was still there.
func DropRescue(ctx context.Context, w *workspace.Workspace, rescued *rescue.Entry) (dropped bool, err error) {
	release, held, err := rescued.Hold(ctx)
	if !held {
		return false, err
	}
	defer release()
	err = Locked(ctx, w, func(ctx context.Context) error {
		// An interrupted restore has the first call on it.
		tx, err := begin(ctx, w)
		if err != nil {
			return err
		}
		Announce(w, tx.recovered.Tidied)
		if current, err := w.Rescues.Find(rescued.ID); current == nil {
			return err
		}
		dropped = true
		return rescued.Drop(ctx)
	})
	if err != nil {
		return false, fmt.Errorf("drop the rescue of %s: %w", rescued.Name, err)
	}
	return dropped, nil
}
