package restore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/hook"
)

// missingWorktree returns the registered worktree that the request names, if its folder is gone or empty.
func (r *restoration) missingWorktree(v *view.View) *view.Tree {
	target, err := v.Find(r.Name, "restore")
	if err != nil || target.Tree == nil || r.As != "" || !v.FolderIsGone(target.Tree) {
		return nil
	}
	return target.Tree
}

// rebuild gives a registered worktree its folder back: the files of its index,
// and on top of them the unsaved work of its checkpoint.
func (r *restoration) rebuild(ctx context.Context, v *view.View, tree *view.Tree) error {
	if entry := v.UnfinishedAt(tree.Path); entry != nil {
		return entry.UnfinishedError()
	}
	r.restored = Restored{Name: v.NameOf(tree), Path: r.placeFor(tree), Branch: tree.WorkBranch()}
	turn, err := r.w.State.WaitTurn(ctx, state.RebuildQueue, nil)
	if err != nil {
		return err
	}
	defer turn.End()
	// The folder is built next to its place, so that after a crash it is still simply missing.
	aside := filepath.Join(filepath.Dir(r.restored.Path), ".aw-rebuilding-"+filepath.Base(tree.Admin))
	defer func() { _ = disk.RemoveTree(aside) }()
	if err := r.checkOutAside(ctx, tree, aside); err != nil {
		return fmt.Errorf("check %s out: %w", r.restored.Name, err)
	}
	r.w.Step("checked out")
	err = txn.Change(ctx, r.w, func(ctx context.Context, tx *txn.Tx) error {
		return tx.ReplaceMissingFolder(ctx, tree, aside, r.restored.Path)
	})
	if err != nil {
		return err
	}
	r.w.Step("folder back")
	if err := create.AfterCheckout(ctx, r.w, r.restored.Path); err != nil {
		r.w.Log.Warn(err.Error())
	}
	return r.setUp(ctx, putBackFiles)
}

// placeFor returns the registered path. If even its parent folder is gone, as after a move of
// the repository, placeFor returns the usual path for the worktree's name.
func (r *restoration) placeFor(tree *view.Tree) string {
	usual := disk.Real(r.w.PathFor(tree.Record().Name))
	if tree.CreatedByUs() && !disk.Exists(filepath.Dir(tree.Path)) && !disk.Exists(usual) {
		return usual
	}
	return tree.Path
}

func (r *restoration) checkOutAside(ctx context.Context, tree *view.Tree, aside string) error {
	if err := disk.RemoveTree(aside); err != nil {
		return err
	}
	if err := os.MkdirAll(aside, 0o777); err != nil {
		return err
	}
	series := r.w.Checkpoints.SeriesOf(tree.Worktree)
	if saved := series.Current(); saved != nil {
		if err := r.w.Holds.PutBackLFS(ctx, saved.Label()); err != nil {
			return err
		}
		// If we die once the folder is back, undo does the rest.
		if err := series.StartNextUndoAt(saved.ID, true); err != nil {
			return err
		}
	}
	g, done := workspace.Interruptible(ctx, r.w.Repo.Pinned(tree.Admin, aside))
	defer done()
	return g.CheckoutWholeIndex(ctx)
}

// putBack says what of a worktree's checkpoint goes on top of its new folder.
type putBack int

const (
	putBackNothing putBack = iota
	putBackFiles
	putBackFilesAndIndex
)

// setUp runs the post_create hook in a folder that was checked out afresh, as in
// any new worktree. Unsaved work is put back last, so that no hook overwrites it.
func (r *restoration) setUp(ctx context.Context, what putBack) error {
	v, tree, err := r.restoredTree(ctx)
	if err != nil {
		return err
	}
	site, hookErr := hook.SiteOf(ctx, v, tree)
	if hookErr == nil {
		hookErr = create.SetUp(ctx, r.w, tree, site)
	}
	if what != putBackNothing {
		if err := r.putBack(ctx, v, tree, what); err != nil {
			return errors.Join(err, hookErr)
		}
	}
	if hookErr != nil {
		return fmt.Errorf("%s was restored, but %w", tree.Path, hookErr)
	}
	return nil
}

func (r *restoration) putBack(ctx context.Context, v *view.View, tree *view.Tree, what putBack) error {
	saved, err := undo.PutBack(ctx, v, tree, checkpoint.OverlayOptions{WithIndex: what == putBackFilesAndIndex})
	switch {
	case err != nil:
		failure := fmt.Errorf("%s is checked out again, but its checkpoint could not be put back: %w", tree.Path, err)
		return problem.Wrap(problem.Failed, problem.Other, failure).Hint(problem.RunOn("try again", "undo", v.NameOf(tree)))
	case saved == nil:
		r.w.Log.Warn(r.restored.Name + " had no checkpoint, so only what was committed or staged is back")
	default:
		r.restored.Saved = append(r.restored.Saved, "its checkpoint of "+text.Age(saved.At)+" ago")
	}
	return nil
}

// restoredTree finds the worktree that has just come back.
func (r *restoration) restoredTree(ctx context.Context) (*view.View, *view.Tree, error) {
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return nil, nil, err
	}
	tree := v.TreeAt(r.restored.Path)
	if tree == nil {
		return nil, nil, fmt.Errorf("%s was removed again just now", r.restored.Path)
	}
	return v, tree, nil
}
