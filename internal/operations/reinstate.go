package operations

import (
	"cmp"
	"context"
	"fmt"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/state"
	"github.com/activework/activework/internal/text"
)

func (tx *tx) restore(ctx context.Context, entry *rescue.Entry, plan *restoration) error {
	if entry.Kind == rescue.Worktree {
		if _, err := tx.makeRoom(ctx, plan.Path); err != nil {
			return err
		}
		if disk.Real(tx.w.pathFor(plan.Name)) == plan.Path {
			if err := tx.w.excludeWorktree(plan.Name); err != nil {
				return err
			}
		}
	}
	begun, err := tx.record(intent{Restore: plan})
	if err != nil {
		return err
	}
	defer begun.Leave()
	// Up to here a failure leaves the rescue whole, so there is nothing to resume.
	if err := tx.startRestore(ctx, entry, plan); err != nil {
		return alsoFailed(fmt.Errorf("restore %s: %w", entry.Name, err), begun.Done())
	}
	clashes, err := tx.finishRestore(ctx, plan)
	if err != nil {
		return fmt.Errorf("restore %s: %w", entry.Name, err)
	}
	if err := begun.Done(); err != nil || len(clashes) == 0 {
		return err
	}
	return problem.New(problem.Refused, problem.Exists, "Not overwritten, and still in the rescue: %s", text.Some(clashes)).
		Hint(problem.Run("get them elsewhere", "restore", entry.ID, "--as", plan.Name+"-restored"))
}

// startRestore makes the branch and brings the files near. It can be repeated.
func (tx *tx) startRestore(ctx context.Context, entry *rescue.Entry, plan *restoration) error {
	repo := tx.w.repo
	if plan.Branch != "" && entry.Tip != "" {
		tip, err := repo.Commit(ctx, git.Heads+plan.Branch)
		if tip == "" && err == nil {
			err = repo.UpdateRefs(ctx, "activework: restored", git.RefUpdate{Name: git.Heads + plan.Branch, New: entry.Tip})
		}
		if err == nil && plan.Branch == entry.Branch {
			err = repo.SetBranchConfig(ctx, plan.Branch, entry.BranchConfig)
		}
		if err != nil {
			return err
		}
		if entry.Managed != nil {
			tx.setBranch(plan.Branch, entry.Managed)
		}
		tx.w.step("branch made")
	}
	if entry.Kind == rescue.Branch {
		return nil
	}
	return entry.Ship(plan.Path)
}

// finishRestore takes a recorded restoration to its end, from any point.
func (tx *tx) finishRestore(ctx context.Context, plan *restoration) (clashes []string, err error) {
	w := tx.w
	entry, err := w.vault.Find(plan.ID)
	if entry == nil {
		return nil, cmp.Or(err, w.vault.Unanchor(ctx, plan.ID))
	}
	if err := tx.startRestore(ctx, entry, plan); err != nil {
		return nil, err
	}
	w.step("shipped")
	if entry.Kind != rescue.Branch {
		if clashes, err = entry.Unpack(ctx, plan.Path); err != nil {
			return nil, err
		}
		w.step("unpacked")
	}
	if entry.Kind == rescue.Worktree {
		if err := tx.reregister(ctx, entry, plan); err != nil {
			return nil, err
		}
	}
	if err := tx.commit(ctx); err != nil {
		return nil, err
	}
	if len(clashes) > 0 {
		return clashes, entry.KeepRest(ctx)
	}
	return nil, entry.Drop(ctx)
}

func (tx *tx) reregister(ctx context.Context, entry *rescue.Entry, plan *restoration) error {
	if err := entry.Register(ctx, plan.Place); err != nil {
		return err
	}
	tx.forgetHusk(plan.Path)
	t := tx.byPath[plan.Path]
	if t == nil {
		t = tx.addTree(git.Worktree{Admin: plan.Admin, Path: plan.Path})
	}
	if err := t.updateRecord(func(r *state.Worktree) { r.Name, r.Task, r.Scratch = plan.Name, "", false }); err != nil {
		return err
	}
	return tx.assignPort(t)
}
