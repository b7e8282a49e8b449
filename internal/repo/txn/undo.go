package txn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/inspect"
)

// Undo takes a checkout to a checkpoint's state.
type Undo struct {
	Tree *view.Tree
	Plan *checkpoint.Plan
	// Source is the checkpoint that the state comes from. Saved is the id of the checkpoint of the present, or "".
	Source checkpoint.Checkpoint
	Saved  string
	// Paths, if there are any, are the only paths that the plan is for.
	Paths []checkpoint.Path
	// Check, if set, is called under the lock, just before the checkout changes. An error stops the undo.
	Check func(context.Context, *view.View, *view.Tree) (Clearance, error)
}

// Clearance is what the guards have found for an undo.
type Clearance struct {
	// Obstacles is the permit to rescue the files that are in the way. It is nil if there are none.
	Obstacles *inspect.Permit
	// Shared lists trunk's commits, which git keeps anyway, so the history need not hold them.
	Shared []string
}

// Undone is what an undo did.
type Undone struct {
	swap.Rewound
	// Rescued lists the rescues of the files that were in the way.
	Rescued []result.Rescued
}

// FinishedUndo is an interrupted undo that recovery has finished.
type FinishedUndo struct {
	*journal.UndoIntent
	swap.Rewound
}

// ErrUndoHalfDone wraps the failure of an undo that the next command goes on with.
var ErrUndoHalfDone = errors.New("the undo stopped midway, and the next command tries to finish it")

// Run changes the checkout's files, index, branch and HEAD. The repository's lock is free while files are written.
// After any error but ErrUndoHalfDone, the checkout is as it was, apart from Undone.Rescued.
//
// The caller has the lease of the checkout's series. Upkeep waits for that lease, and may run in
// this process, so Run starts none. Call ReapLater once the lease is free.
func (u Undo) Run(ctx context.Context, caller *workspace.Workspace) (undone Undone, err error) {
	w := new(*caller)
	w.StartReaper = nil
	var entry *journal.Entry
	err = Change(ctx, w, func(ctx context.Context, tx *Tx) (err error) {
		entry, err = tx.beginUndo(ctx, u)
		return err
	})
	if entry == nil {
		return undone, err
	}
	defer entry.Leave()
	if err == nil {
		undone, err = u.stageAndApply(ctx, w, entry.Intent.Undo)
	}
	if git.Killed(err) {
		clearGitLocks(context.WithoutCancel(ctx), w, entry.Began())
	}
	if err != nil && swap.IsHalfDone(u.Tree.Admin) {
		return undone, fmt.Errorf("%w: %w", ErrUndoHalfDone, err)
	}
	return undone, errors.Join(err, swap.Finish(u.Tree.Admin, u.Tree.Path), entry.Done())
}

func (tx *Tx) beginUndo(ctx context.Context, u Undo) (*journal.Entry, error) {
	tree := tx.Current(u.Tree)
	if tree == nil {
		return nil, view.NotFound(u.Source.Name)
	}
	if other := tx.UnfinishedAt(tree.Path); other != nil {
		return nil, other.UnfinishedError()
	}
	intent := &journal.UndoIntent{
		Name: tx.NameOf(tree), Path: tree.Path, Checkpoint: u.Source.ID, Saved: u.Saved, From: u.Plan.From, To: u.Plan.To,
		Paths: u.Paths, Partial: len(u.Paths) > 0 || len(u.Plan.Busy) > 0, ChangesIgnoreRules: u.Plan.ChangesIgnoreRules(),
	}
	var err error
	if intent.To.Branch != "" {
		if intent.OldTip, err = tx.w.Repo.BranchTip(ctx, intent.To.Branch); err != nil {
			return nil, err
		}
	}
	if intent.OldTip != "" && intent.OldTip != intent.To.Tip {
		if intent.Record, err = tx.recordAfterUndo(ctx, u.Source, intent.To); err != nil {
			return nil, err
		}
	}
	if err := swap.Begin(tree.Admin, tree.Path); err != nil {
		return nil, fmt.Errorf("prepare to move %s: %w", tree.Path, err)
	}
	return tx.recordIntent(journal.Intent{Kind: journal.Undo, Undo: intent})
}

func (u Undo) stageAndApply(ctx context.Context, w *workspace.Workspace, intent *journal.UndoIntent) (undone Undone, err error) {
	if err := w.Holds.PutBackLFS(ctx, u.Source.Label()); err != nil {
		return undone, err
	}
	staged, err := swap.StageRewind(ctx, w.Repo, u.Tree.Worktree, u.Plan)
	if err != nil {
		return undone, err
	}
	w.Step("files staged")
	if err := swap.AwaitIndex(ctx, u.Tree.Admin); err != nil {
		return undone, err
	}
	err = Change(ctx, w, func(ctx context.Context, tx *Tx) (err error) {
		tree := tx.Current(u.Tree)
		if tree == nil {
			return view.NotFound(intent.Name)
		}
		if undone.Rescued, err = tx.clearWayForUndo(ctx, u, tree, intent); err != nil {
			return err
		}
		if undone.Rewound, err = staged.Run(ctx, w, undoHead{tx, tree, intent}); err != nil {
			return err
		}
		return tx.noteUndone(ctx, tree, intent, undone.Rewound)
	})
	return undone, err
}

// clearWayForUndo asks the guards again, and keeps what the undo is about to displace.
func (tx *Tx) clearWayForUndo(ctx context.Context, u Undo, tree *view.Tree, intent *journal.UndoIntent) ([]result.Rescued, error) {
	if err := u.Plan.Present.CheckUnchanged(ctx); err != nil || u.Check == nil {
		return nil, err
	}
	clearance, err := u.Check(ctx, tx.View, tree)
	if err != nil {
		return nil, err
	}
	if err := tx.keepMovedBranch(ctx, intent, clearance.Shared); err != nil {
		return nil, fmt.Errorf("keep the history of %s: %w", intent.To.Branch, err)
	}
	if clearance.Obstacles == nil {
		return nil, nil
	}
	return tx.RescueObstacles(clearance.Obstacles, u.Plan.Obstacles)
}

// keepMovedBranch keeps a branch's tip and reflog as history, if the undo is going to move the branch.
func (tx *Tx) keepMovedBranch(ctx context.Context, intent *journal.UndoIntent, shared []string) error {
	to := intent.To
	if intent.OldTip == "" || intent.OldTip == to.Tip {
		return nil
	}
	manifest := rescue.Manifest{
		ID: state.NewID(), Kind: rescue.Branch, Name: to.Branch, At: time.Now().UTC(), Cause: "undo",
		Root: tx.w.Repo.Root, Branch: to.Branch, Tip: intent.OldTip,
	}
	return tx.w.Rescues.KeepHistory(ctx, []*rescue.History{{Manifest: manifest, Deleted: true}}, shared)
}

// noteUndone moves the cursor after a whole undo. A partial one leaves it where it is.
func (tx *Tx) noteUndone(ctx context.Context, tree *view.Tree, intent *journal.UndoIntent, done swap.Rewound) error {
	if intent.Partial || len(done.Busy) > 0 {
		return nil
	}
	series := tx.w.Checkpoints.SeriesOf(tree.Worktree)
	var after *checkpoint.Reading
	if intent.ChangesIgnoreRules {
		var err error
		if after, err = series.Read(ctx, tx.CheckoutOf(tree)); err != nil {
			return err
		}
	}
	if err := series.NoteRestored(intent.Checkpoint, after); err != nil {
		return err
	}
	tx.w.Step("undo noted")
	return nil
}

// resumeUndo finishes an undo whose command died, or takes it back if HEAD cannot move.
func (tx *Tx) resumeUndo(ctx context.Context, entry *journal.Entry) error {
	intent := entry.Intent.Undo
	tree := tx.CheckoutAt(intent.Path)
	if tree == nil {
		return nil
	}
	clearGitLocks(ctx, tx.w, entry.Began())
	if tx.FolderIsGone(tree) { // There are no files left to move.
		return swap.GiveUp(tree.Admin, tree.Path)
	}
	done, failure := swap.ResumeRewind(ctx, tx.w, tree.Admin, undoHead{tx, tree, intent})
	switch {
	case failure != nil && swap.IsHalfDone(tree.Admin):
		return failure
	case failure != nil:
		tx.w.Log.Warn(fmt.Sprintf("the interrupted %s was taken back: %v", entry.Intent, failure))
	case done != nil:
		if err := tx.noteUndone(ctx, tree, intent, *done); err != nil {
			return err
		}
		if len(done.Busy) > 0 {
			tx.w.Log.Warn(fmt.Sprintf("the interrupted %s left these alone, since they have changed: %s", entry.Intent, text.FirstFew(done.Busy)))
		}
		tx.recovered.Undos = append(tx.recovered.Undos, FinishedUndo{intent, *done})
	}
	return swap.Finish(tree.Admin, tree.Path)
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
