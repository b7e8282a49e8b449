package diff

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// readCheckpoint sets the old side to the files of a checkpoint.
func (d *Diff) readCheckpoint(ctx context.Context, when string) error {
	if d.tree == nil {
		return problem.New(problem.Failed, problem.NotFound, "--since compares a worktree with its checkpoint, and %s has no worktree", d.Name)
	}
	checkout := d.view.CheckoutOf(d.tree)
	series := d.view.Workspace.Checkpoints.SeriesOf(d.tree.Worktree)
	saved, err := d.findCheckpoint(series, when)
	if err != nil {
		return err
	}
	d.Base = saved.ID
	savedState, err := series.Load(ctx, checkout, saved)
	if err != nil {
		return err
	}
	if savedState.Pruned {
		return problem.New(problem.Failed, problem.NotFound, "git has pruned the commit %s, which the checkpoint %s builds on", text.ShortID(saved.Head), saved.ShortID())
	}
	present, err := series.Read(ctx, checkout)
	if err != nil {
		return err
	}
	dir := filepath.Join(d.quarantine.Dir(), "then")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return fmt.Errorf("make a temporary folder for the checkpoint: %w", err)
	}
	paths, err := present.ExportDifference(ctx, savedState, dir)
	if err != nil {
		return fmt.Errorf("read the checkpoint %s: %w", saved.ShortID(), err)
	}
	d.view.Workspace.Log.Info(fmt.Sprintf("Comparing with the checkpoint %s, from %s ago", saved.ShortID(), text.Age(saved.At)))
	// The old side is the new side, with the differing paths as the checkpoint has them.
	g := d.quarantine.Pinned(d.tree.Admin, dir)
	index := filepath.Join(d.quarantine.Dir(), "then-index")
	d.comparison.From, err = g.TreeWithFiles(ctx, d.comparison.To, paths, index)
	if err != nil {
		return fmt.Errorf("make a tree of the checkpoint %s: %w", saved.ShortID(), err)
	}
	return nil
}

// findCheckpoint returns the one checkpoint that the value of --since names.
func (d *Diff) findCheckpoint(series *checkpoint.Series, when string) (checkpoint.Checkpoint, error) {
	list, unreadable := series.List()
	for _, err := range unreadable {
		d.view.Workspace.Log.Warn(err.Error())
	}
	return checkpoint.Find(list, d.Name, when, func(id string) problem.Hint {
		return problem.RunOn("compare with the oldest", "diff", d.Name, "--since", id)
	})
}
