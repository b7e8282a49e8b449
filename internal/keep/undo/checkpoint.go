// Package undo takes checkpoints of checkouts, and goes back to them.
package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// CheckpointRequest says what to save.
type CheckpointRequest struct {
	// Name is a worktree. The default is the checkout that the caller is in.
	Name string
	// All saves every checkout, the main one included.
	All bool
	// Message describes the checkpoint, and keeps it from being thinned out.
	Message string
}

// Saved is a checkpoint that holds a checkout's present state.
type Saved struct {
	checkpoint.Checkpoint
	// Created is false if the checkout had not changed since an earlier one.
	Created bool
	LeftOut []checkpoint.Omission
}

// Checkpoint saves the checkouts that a request names. One that fails does not stop the others.
func Checkpoint(ctx context.Context, w *workspace.Workspace, req CheckpointRequest) ([]Saved, error) {
	snap, err := view.LoadWorktrees(ctx, w)
	if err != nil {
		return nil, err
	}
	trees, err := req.checkouts(snap)
	if err != nil {
		return nil, err
	}
	cause := checkpoint.Cause{Text: cmp.Or(req.Message, "checkpoint"), Pin: req.Message != "", Relabel: req.Message != ""}
	var all []Saved
	var failures []error
	for _, tree := range trees {
		saved, err := Save(ctx, snap, tree, cause)
		if err != nil {
			failures = append(failures, err)
		} else {
			all = append(all, saved)
		}
	}
	return all, errors.Join(failures...)
}

func (req CheckpointRequest) checkouts(snap *view.Snapshot) ([]*view.Tree, error) {
	if !req.All {
		tree, err := findCheckout(snap, req.Name, "checkpoint")
		return []*view.Tree{tree}, err
	}
	if req.Name != "" {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--all and a name contradict each other: give one")
	}
	return view.Select(snap.AllTrees(), func(tree *view.Tree) bool {
		if tree.Record().Scratch || snap.Busy(tree.Path) != nil {
			return false
		}
		err := snap.CheckUsable(tree)
		if err != nil {
			snap.Workspace.Log.Warn("no checkpoint was made: "+err.Error(), problem.From(err).Hints...)
		}
		return err == nil
	}), nil
}

// findCheckout returns the named worktree, or with no name the checkout that the caller is in.
func findCheckout(snap *view.Snapshot, name, command string) (*view.Tree, error) {
	tree := snap.CallersCheckout()
	if name != "" {
		target, err := snap.Find(name, command)
		if err != nil {
			return nil, err
		}
		tree = target.Tree
	}
	if tree == nil {
		return nil, view.NotFound(name)
	}
	if entry := snap.Busy(tree.Path); entry != nil {
		return nil, entry.Unfinished()
	}
	return tree, snap.CheckUsable(tree)
}

// Save takes a checkpoint of exactly this checkout.
func Save(ctx context.Context, snap *view.Snapshot, tree *view.Tree, cause checkpoint.Cause) (Saved, error) {
	w := snap.Workspace
	checkout := snap.CheckoutOf(tree)
	series, err := w.Checkpoints.Open(ctx, checkout)
	if err != nil {
		return Saved{}, notSaved(checkout.Name, err)
	}
	taken, err := series.Take(ctx, cause)
	series.Close()
	if err != nil {
		return Saved{}, notSaved(checkout.Name, err)
	}
	if taken.Created && series.NeedsUpkeep(checkpoint.Expiry{Now: time.Now(), Before: time.Now().Add(-w.Retention())}) {
		txn.RequestUpkeep(w, taken.ID)
		txn.ReapLater(ctx, w)
	}
	saved := Saved{Checkpoint: taken.Checkpoint, Created: taken.Created, LeftOut: omissions(snap, tree, taken.Present)}
	saved.Name = checkout.Name
	return saved, nil
}

func notSaved(name string, cause error) error {
	return fmt.Errorf("no checkpoint was made of %s: %w", name, cause)
}

// omissions lists what a checkpoint leaves out, apart from our own worktrees, which have theirs.
func omissions(snap *view.Snapshot, tree *view.Tree, present *checkpoint.Reading) []checkpoint.Omission {
	return view.Select(present.LeftOut, func(omitted checkpoint.Omission) bool {
		return snap.TreeAt(filepath.Join(tree.Path, string(omitted.Path))) == nil
	})
}
