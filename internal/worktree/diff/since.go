package diff

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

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
	matching := checkpoint.Matching(list, when, time.Now())
	listThem := problem.RunOn("list them", "undo", d.Name, "--list")
	var failure error
	switch {
	case len(matching) == 1:
		return matching[0], nil
	case len(list) == 0:
		failure = problem.New(problem.Failed, problem.NotFound, "%s has no checkpoints", d.Name).Hint(problem.RunOn("take one", "checkpoint", d.Name))
	case len(matching) > 1:
		failure = problem.New(problem.Usage, problem.Ambiguous, "several checkpoints of %s end in %q", d.Name, when).Hint(listThem)
	case checkpoint.IsAge(when):
		oldest := list[len(list)-1]
		failure = problem.New(problem.Failed, problem.NotFound, "%s has no checkpoint that is %s old: the oldest is from %s ago", d.Name, when, text.Age(oldest.At)).
			Hint(problem.RunOn("compare with that", "diff", d.Name, "--since", oldest.ShortID()))
	default:
		failure = problem.New(problem.Failed, problem.NotFound, "%s has no checkpoint %q", d.Name, when).Hint(listThem)
	}
	return checkpoint.Checkpoint{}, failure
}
