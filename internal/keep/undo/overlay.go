package undo

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// PutBack writes the unsaved work of a worktree's current checkpoint into the worktree's
// folder, which was just rebuilt. It returns the checkpoint, or nil if there is none.
func PutBack(ctx context.Context, v *view.View, tree *view.Tree, opts checkpoint.OverlayOptions) (*checkpoint.Checkpoint, error) {
	w := v.Workspace
	source := Latest(ctx, w.Checkpoints.SeriesOf(tree.Worktree))
	if source == nil {
		return nil, nil
	}
	checkout := v.CheckoutOf(tree)
	series, err := w.Checkpoints.Open(ctx, checkout)
	if err != nil {
		return nil, err
	}
	defer series.Close()
	saved, err := series.Load(ctx, checkout, *source)
	if err != nil {
		return nil, err
	}
	present, err := series.Read(ctx, checkout)
	if err != nil {
		return nil, err
	}
	wanted, superseded, err := present.Overlay(ctx, saved, opts)
	if err != nil {
		return nil, err
	}
	plan, err := present.PlanFor(wanted)
	if err != nil {
		return nil, err
	}
	if len(plan.Obstacles) > 0 {
		return nil, fmt.Errorf("these are in the way: %s", text.FirstFew(plan.Obstacles))
	}
	staged, err := series.Stage(ctx, plan, *source)
	if err != nil {
		return nil, err
	}
	defer staged.Discard()
	err = txn.Change(ctx, w, func(ctx context.Context, _ *txn.Tx) error {
		if _, err := staged.Apply(ctx, nil); err != nil {
			return err
		}
		return staged.Finish(ctx)
	})
	if err != nil {
		return nil, err
	}
	if len(superseded) > 0 {
		w.Log.Warn("these were staged or committed after the checkpoint, and have that version: "+text.FirstFew(superseded),
			problem.RunOn("or go back whole", "undo", checkout.Name, "--to", source.ID))
	}
	for _, omitted := range saved.LeftOut {
		w.Log.Warn("the checkpoint left out " + omitted.String())
	}
	return source, nil
}

// Latest returns the checkpoint that was last taken or restored. If git has pruned that one,
// it returns the newest checkpoint that can be restored, or nil.
func Latest(ctx context.Context, series *checkpoint.Series) *checkpoint.Checkpoint {
	saved, _ := series.Available(ctx)
	if current := series.Current(); current != nil && slices.Contains(saved, *current) {
		return current
	}
	if len(saved) == 0 {
		return nil
	}
	return &saved[0]
}
