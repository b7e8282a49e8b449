package undo

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// Dropped is what Drop did.
type Dropped struct {
	Name string
	checkpoint.Collected
}

// Drop deletes all the checkpoints of the named checkout, and frees their space at once.
func Drop(ctx context.Context, w *workspace.Workspace, name string) (*Dropped, error) {
	v, err := txn.RecoverAndLoad(ctx, w)
	if err != nil {
		return nil, err
	}
	tree, err := findCheckout(v, name, "checkpoint")
	if err != nil && !problem.Is(err, problem.Missing) {
		return nil, err
	}
	done := &Dropped{Name: v.NameOf(tree)}
	if others := view.Select(tree.Claims, v.BlocksCaller); len(others) > 0 {
		return nil, v.RefuseClaimed(done.Name, others[0])
	}
	own := w.Checkpoints.SeriesOf(tree.Worktree)
	all := func(series *checkpoint.Series, list []checkpoint.Checkpoint) []checkpoint.Checkpoint {
		if series.ID != own.ID {
			return nil
		}
		return list
	}
	if done.Collected, err = w.Checkpoints.Collect(ctx, checkpoint.Limits{Due: all}); err != nil {
		return nil, fmt.Errorf("drop the checkpoints of %s: %w", done.Name, err)
	}
	return done, nil
}
