package runner

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
)

// startCheckpoints takes a checkpoint of the checkout at path at every interval, until stop is called.
func (a *attempt) startCheckpoints(ctx context.Context, path string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var saving sync.WaitGroup
	saving.Go(func() {
		tick := time.NewTicker(cmp.Or(a.run.CheckpointEvery, time.Minute))
		defer tick.Stop()
		warned := false
		for {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
			// A checkpoint that fails does not stop the task, and is mentioned once.
			if err := a.takeCheckpoint(ctx, path); err != nil && ctx.Err() == nil && !warned {
				a.log.Warn(problem.Summary(err))
				warned = true
			}
		}
	})
	return func() {
		cancel()
		saving.Wait()
	}
}

func (a *attempt) takeCheckpoint(ctx context.Context, path string) error {
	v, err := view.LoadWorktrees(ctx, a.w)
	if err != nil {
		return err
	}
	for _, tree := range v.AllTrees() {
		if tree.Path == path && v.CheckUsable(tree) == nil {
			_, err = undo.Save(ctx, v, tree, checkpoint.Cause{Text: "the task " + a.ID})
		}
	}
	return err
}
