// Package undo is the commands that take checkpoints of checkouts, and go back to them.
// The package checkpoint does the storing.
//
// Start reading at Checkpoint and at Undo.
package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/journal"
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

// Saved is a checkpoint of a checkout's present state.
type Saved struct {
	checkpoint.Checkpoint
	// Created is false if the checkout had not changed since an earlier one.
	Created bool
	// Unsaved lists the ignored files that have changed since that earlier one.
	Unsaved []checkpoint.Path
	LeftOut []checkpoint.Omission
	// Changing lists the files that were written while they were read.
	Changing []checkpoint.Path
}

// Checkpoint saves the checkouts that a request names. A checkout that fails does not stop the others.
func Checkpoint(ctx context.Context, w *workspace.Workspace, req CheckpointRequest) ([]Saved, error) {
	v, err := loadRecovered(ctx, w)
	if err != nil {
		return nil, err
	}
	trees, err := req.checkouts(v)
	if err != nil {
		return nil, err
	}
	cause := checkpoint.Cause{Text: cmp.Or(req.Message, "checkpoint"), IsMessage: req.Message != ""}
	var all []Saved
	var failures []error
	for _, tree := range trees {
		saved, err := saveIfUsable(ctx, v, tree, cause)
		if err != nil {
			failures = append(failures, err)
		} else {
			all = append(all, saved)
		}
	}
	return all, errors.Join(failures...)
}

func (req CheckpointRequest) checkouts(v *view.View) ([]*view.Tree, error) {
	if !req.All {
		tree, err := findCheckout(v, req.Name, "checkpoint")
		return []*view.Tree{tree}, err
	}
	if req.Name != "" {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--all and a name contradict each other: give one")
	}
	return view.Select(v.AllTrees(), func(tree *view.Tree) bool { return !tree.Record().Scratch && !isComingOrGoing(v, tree) }), nil
}

// isComingOrGoing reports whether a running command is creating or removing a worktree. It has nothing to save then.
func isComingOrGoing(v *view.View, tree *view.Tree) bool {
	entry := v.UnfinishedAt(tree.Path)
	return entry != nil && (entry.Intent.Kind == journal.Create || entry.Intent.Kind == journal.Remove) && entry.Alive()
}

// loadRecovered loads the worktrees. It takes the repository's lock only if there is an interrupted operation to finish.
func loadRecovered(ctx context.Context, w *workspace.Workspace) (*view.View, error) {
	v, err := view.LoadWorktrees(ctx, w)
	if err != nil || !slices.ContainsFunc(v.Intents, func(entry *journal.Entry) bool { return !entry.Alive() }) {
		return v, err
	}
	recovered, err := txn.RecoverAndLoad(ctx, w)
	if err != nil { // The other checkouts can still be saved.
		w.Log.Warn("cannot finish an interrupted operation: "+err.Error(), problem.Run("details", "doctor"))
		return v, nil //nolint:nilerr // It was reported.
	}
	return recovered, nil
}

func saveIfUsable(ctx context.Context, v *view.View, tree *view.Tree, cause checkpoint.Cause) (Saved, error) {
	err := v.CheckUsable(tree)
	if entry := v.UnfinishedAt(tree.Path); entry != nil {
		err = entry.UnfinishedError()
	}
	if err != nil {
		// For a sweep this is a failure, and no refusal.
		found := problem.From(err)
		return Saved{}, problem.New(problem.Failed, found.Code, "no checkpoint was made of %s: %v", v.NameOf(tree), err).Hint(found.Hints...)
	}
	return Save(ctx, v, tree, cause)
}

// findCheckout returns the named worktree, or with no name the checkout that the caller is in.
func findCheckout(v *view.View, name, command string) (*view.Tree, error) {
	tree := v.CallersCheckout()
	if name != "" {
		target, err := v.Find(name, command)
		if err != nil {
			return nil, err
		}
		tree = target.Tree
	}
	if tree == nil {
		return nil, view.NotFound(name)
	}
	if entry := v.UnfinishedAt(tree.Path); entry != nil {
		return nil, entry.UnfinishedError()
	}
	return tree, v.CheckUsable(tree)
}

// Save takes a checkpoint of exactly this checkout.
func Save(ctx context.Context, v *view.View, tree *view.Tree, cause checkpoint.Cause) (Saved, error) {
	w := v.Workspace
	checkout := v.CheckoutOf(tree)
	series, err := w.Checkpoints.Open(ctx, checkout)
	if err != nil {
		return Saved{}, notSaved(checkout.Name, err)
	}
	taken, err := series.Take(ctx, cause)
	series.Close()
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		// Give back the space that the attempt has taken. If that fails too, the next collection does it.
		_, _ = w.Checkpoints.Collect(ctx, checkpoint.Limits{})
	}
	if err != nil {
		return Saved{}, notSaved(checkout.Name, err)
	}
	expiry := checkpoint.Expiry{Now: time.Now(), Before: time.Now().Add(-w.Retention())}
	if taken.Created && (series.HasDue(expiry) || w.Checkpoints.EstimatedSize() > w.Config.KeepSize) {
		txn.RequestUpkeep(w, taken.ID)
		txn.ReapLater(ctx, w)
	}
	saved := Saved{Checkpoint: taken.Checkpoint, Created: taken.Created, LeftOut: omissions(v, tree, taken.Present), Changing: taken.Present.Changing}
	saved.Name = checkout.Name
	saved.Unsaved = taken.Unsaved
	return saved, nil
}

func notSaved(name string, cause error) error {
	return fmt.Errorf("no checkpoint was made of %s: %w", name, cause)
}

// omissions lists what a checkpoint leaves out. Nested worktrees are not listed, since they have their own checkpoints.
func omissions(v *view.View, tree *view.Tree, present *checkpoint.Reading) []checkpoint.Omission {
	return view.Select(present.LeftOut, func(omitted checkpoint.Omission) bool {
		return v.TreeAt(filepath.Join(tree.Path, string(omitted.Path))) == nil
	})
}
