package undo

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/text"
)

// PutBack writes the unsaved work of a worktree's current checkpoint into the worktree's
// folder, which was just rebuilt. It returns the checkpoint, or nil if there is none.
func PutBack(ctx context.Context, v *view.View, tree *view.Tree, opts checkpoint.OverlayOptions) (*checkpoint.Checkpoint, error) {
	w := v.Workspace
	source := w.Checkpoints.SeriesOf(tree.Worktree).Current()
	if source == nil {
		return nil, nil
	}
	checkout := v.CheckoutOf(tree)
	defer txn.ReapLater(ctx, w)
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
	plan, err := present.PlanFor(ctx, wanted, checkpoint.Use{})
	if err != nil {
		return nil, err
	}
	if len(plan.Obstacles) > 0 {
		return nil, fmt.Errorf("these are in the way: %s", text.FirstFew(plan.Obstacles))
	}
	undone, err := txn.Undo{Tree: tree, Plan: plan, Source: *source}.Run(ctx, w)
	if err != nil {
		return nil, err
	}
	if busy := slices.Concat(plan.Busy, undone.Busy); len(busy) > 0 {
		w.Log.Warn("these were left alone, since something is writing them: " + text.FirstFew(busy))
	}
	if len(superseded) > 0 {
		w.Log.Warn("these were staged or committed after the checkpoint, and have that version: "+text.FirstFew(superseded),
			HintToGoTo("or go back whole", checkout.Name, source.ShortID()))
	}
	for _, omitted := range saved.LeftOut {
		w.Log.Warn("the checkpoint left out " + omitted.String())
	}
	return source, nil
}
