package txn

import (
	"context"
	"fmt"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/inspect"
)

// Undo takes a checkout to a checkpoint's state. It needs no intent, because the present state
// has been saved. After a crash, the next undo saves what is there, and finishes the job.
type Undo struct {
	Tree   *view.Tree
	Staged *checkpoint.Staged
	// Obstacles is the permit to rescue the files that are in the way. It is nil if there are none.
	Obstacles *inspect.Permit
	// Occupied lists the folders that processes stand in.
	Occupied []string
	// Tip is where the checkpoint's branch is now, or "" if it does not exist.
	Tip string
	// Shared lists trunk's commits, which git keeps anyway, so the history need not hold them.
	Shared []string
}

// Undone is what an undo did besides restoring.
type Undone struct {
	// Rescued lists the rescues of the files that were in the way.
	Rescued []result.Rescued
	// KeptIgnored lists the files that were not deleted because git ignores them.
	KeptIgnored []string
}

// Undo changes the checkout's files, index, branch and HEAD.
func (tx *Tx) Undo(ctx context.Context, undo Undo) (undone Undone, err error) {
	staged := undo.Staged
	if err := staged.Check(ctx); err != nil {
		return undone, err
	}
	if err := swap.AwaitIndex(ctx, undo.Tree.Admin); err != nil {
		return undone, err
	}
	if err := tx.keepMovedBranch(ctx, undo); err != nil {
		return undone, fmt.Errorf("keep the history of %s: %w", staged.To.Branch, err)
	}
	if undo.Obstacles != nil {
		if undone.Rescued, err = tx.RescueObstacles(undo.Obstacles, staged.Obstacles); err != nil {
			return undone, err
		}
	}

	if err := staged.Begin(); err != nil {
		return undone, err
	}
	tx.w.Step("undo begun")
	if undone.KeptIgnored, err = staged.Apply(ctx, undo.Occupied); err != nil {
		return undone, err
	}
	if err := tx.moveHead(ctx, undo); err != nil {
		return undone, fmt.Errorf("move HEAD: %w", err)
	}
	tx.w.Step("head moved")
	return undone, staged.Finish(ctx)
}

// keepMovedBranch keeps a branch's tip and reflog as history, if the undo is going to move the branch.
func (tx *Tx) keepMovedBranch(ctx context.Context, undo Undo) error {
	to := undo.Staged.To
	if undo.Tip == "" || undo.Tip == to.Tip {
		return nil
	}
	manifest := rescue.Manifest{
		ID: state.NewID(), Kind: rescue.Branch, Name: to.Branch, At: time.Now().UTC(), Cause: "undo",
		Root: tx.w.Repo.Root, Branch: to.Branch, Tip: undo.Tip,
	}
	return tx.w.Rescues.KeepHistory(ctx, []*rescue.History{{Manifest: manifest, Deleted: true}}, undo.Shared)
}

func (tx *Tx) moveHead(ctx context.Context, undo Undo) error {
	const reason = "activework: undo"
	from, to := undo.Staged.From, undo.Staged.To
	g := tx.w.Repo.InGitDir(undo.Tree.Admin)
	if to.Branch != "" && undo.Tip != to.Tip {
		if err := g.UpdateRefs(ctx, reason, git.RefUpdate{Name: git.Heads + to.Branch, Old: undo.Tip, New: to.Tip}); err != nil {
			return err
		}
	}
	switch {
	case to.Detached:
		return g.PointHead(ctx, "", to.Head, reason)
	case from.Detached || from.Branch != to.Branch:
		return g.PointHead(ctx, to.Branch, "", reason)
	}
	return nil
}

// RescueObstacles moves what is in the way of a change into a rescue.
func (tx *Tx) RescueObstacles(permit *inspect.Permit, paths []string) ([]result.Rescued, error) {
	entry, err := tx.w.Rescues.RescueFiles(permit.Intent().Manifest, paths)
	var rescued []result.Rescued
	if entry != nil {
		rescued = []result.Rescued{{Name: entry.Name, ID: entry.ID, Dir: entry.Dir(), Saved: entry.Saved}}
	}
	if err != nil {
		return rescued, fmt.Errorf("rescue what is in the way: %w", err)
	}
	return rescued, nil
}
