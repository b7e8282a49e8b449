package remove

import (
	"context"
	"fmt"
	"time"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/worktree/hook"
	"github.com/activework/activework/internal/worktree/inspect"
)

// runPreRemove runs the pre_remove hook, and then checks the worktree again. The hook runs only if the
// guards have no objection, apart from processes that the hook may stop.
func (b *Batch) runPreRemove(ctx context.Context, removal *inspect.Removal) error {
	w := b.View.Workspace
	if !b.needsPreRemove(removal) {
		return nil
	}
	if removal.Missing {
		w.Log.Warn("skipped: the pre_remove hook cannot run, because the folder of " + removal.Name + " is gone")
		return nil
	}
	site, err := hook.SiteOf(ctx, b.View, removal.Tree)
	if err != nil {
		return err
	}
	hookCtx := ctx
	if b.AfterSignal {
		var cancel context.CancelFunc
		hookCtx, cancel = hook.WithShortDeadline(ctx)
		defer cancel()
	}
	ran, err := hook.Run(hookCtx, w, hook.PreRemove, site)
	if err != nil {
		goOn := (b.IgnoreHookFailure || b.AfterSignal) && ctx.Err() == nil
		if !goOn {
			return fmt.Errorf("%s stays: %w", removal.Name, err)
		}
		w.Log.Warn(err.Error() + "; removing " + removal.Name + " anyway")
	}
	if !ran {
		return nil
	}
	return b.checkAgain(ctx, removal)
}

func (b *Batch) needsPreRemove(removal *inspect.Removal) bool {
	if b.DryRun || removal.Tree == nil || b.View.Workspace.Config.Commands.PreRemove == "" {
		return false
	}
	// The hook may stop a server in a worktree that was asked for by name. A sweep leaves people's servers alone.
	afterHook := *removal
	if !removal.Sweep {
		afterHook.Users = nil
	}
	return len(afterHook.AskGuards(b.View, b.Trunk).Keep) == 0
}

// checkAgain gathers the facts that a hook or an agent may have changed, and gives the
// processes that were signalled a moment to end.
func (b *Batch) checkAgain(ctx context.Context, removal *inspect.Removal) error {
	branches, err := trunk.List(ctx, b.View.Workspace)
	if err != nil {
		return err
	}
	if branches.Tip(removal.Branch) == removal.Tip {
		removal.Inspect(ctx, b.View)
	} else {
		inspect.Gather(ctx, b.View, branches, []*inspect.Removal{removal}, false)
	}
	for deadline := time.Now().Add(time.Second); ; time.Sleep(25 * time.Millisecond) {
		inspect.Scan(ctx, b.View, removal)
		if len(occupancy.Others(removal.Users)) == 0 || time.Now().After(deadline) {
			return nil
		}
	}
}

func (b *Batch) runBeforeRemoval(ctx context.Context, removal *inspect.Removal) error {
	if b.BeforeRemoval == nil || ctx.Err() != nil || len(removal.AskGuards(b.View, b.Trunk).Keep) > 0 {
		return nil //nolint:nilerr // The removal that follows reports an interrupt.
	}
	if err := b.BeforeRemoval(ctx); err != nil {
		return err
	}
	removal.Inspect(ctx, b.View)
	return nil
}
