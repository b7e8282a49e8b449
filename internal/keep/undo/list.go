package undo

import (
	"context"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// Listed is a checkpoint, and what going back to it would change.
type Listed struct {
	checkpoint.Checkpoint
	Difference checkpoint.Difference
	// Pruned is set if git no longer has its commit. Difference then covers only its uncommitted files.
	Pruned bool
	// Changing lists the files that were written while they were saved.
	Changing []checkpoint.Path
}

// Listing is the checkpoints of one checkout.
type Listing struct {
	Name, Path string
	// Checkpoints is newest first.
	Checkpoints []Listed
}

// List compares each checkpoint of the named checkout with the present. It changes nothing.
func List(ctx context.Context, w *workspace.Workspace, name string) (*Listing, error) {
	v, err := view.LoadWorktrees(ctx, w)
	if err != nil {
		return nil, err
	}
	tree, err := findCheckout(v, name, "undo")
	if err != nil {
		return nil, err
	}
	checkout := v.CheckoutOf(tree)
	listing := &Listing{Name: checkout.Name, Path: tree.Path}
	series := w.Checkpoints.SeriesOf(tree.Worktree)
	saved := listed(w, series)
	if len(saved) == 0 {
		return listing, nil
	}
	present, err := series.Read(ctx, checkout)
	if err != nil {
		return nil, err
	}
	for _, each := range saved {
		state, err := series.Load(ctx, checkout, each)
		if err != nil {
			w.Log.Warn(err.Error(), problem.Run("details", "doctor"))
			continue
		}
		item := Listed{Checkpoint: each, Pruned: state.Pruned, Changing: state.Changing}
		if state.Pruned {
			state, _ = present.Pick(state, []checkpoint.Path{""})
		}
		item.Difference = present.Compare(state)
		listing.Checkpoints = append(listing.Checkpoints, item)
	}
	return listing, context.Cause(ctx)
}

// listed returns a series' checkpoints, newest first, and warns of those that cannot be read.
func listed(w *workspace.Workspace, series *checkpoint.Series) []checkpoint.Checkpoint {
	saved, unreadable := series.List()
	for _, err := range unreadable {
		w.Log.Warn(err.Error(), problem.Run("details", "doctor"))
	}
	return saved
}
