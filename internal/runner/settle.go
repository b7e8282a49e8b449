package runner

import (
	"context"
	"fmt"
	"strings"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
)

// windUp ends a task that was interrupted, in this run or in a dead one.
func (a *attempt) windUp(ctx context.Context) {
	group := 0
	if a.Agent.Alive() {
		group = a.Agent.PID
	}
	if shell.Stop(ctx, group, a.mark()) > 0 {
		a.log.Info("stopped its processes")
	}
	a.windingUp = true
	a.settle(ctx)
}

// settle does what the task's stage calls for. If ctx ends midway, the task
// stays in progress, and windUp finishes the job.
func (a *attempt) settle(ctx context.Context) {
	status, detail, err := a.clearUp(ctx)
	switch {
	case ctx.Err() != nil && !a.windingUp && err != nil:
		return
	case err != nil:
		status, detail = NeedsAttention, strings.TrimPrefix(a.Detail+"; "+summary(err), "; ")
		if a.Worktree, err = a.w.Unclaim(ctx, a.attempt()); err != nil {
			a.log.Warn(summary(err))
		}
	}
	a.end(status, detail)
}

func (a *attempt) clearUp(ctx context.Context) (status Status, detail string, err error) {
	status, detail = Failed, a.Detail
	switch a.Stage {
	case finished:
		status = Completed
	case unfinished:
		status, detail = Pending, "interrupted"
	}
	switch {
	case a.Branch == "":
	case a.Stage == finished:
		return a.deliver(ctx)
	case a.Stage == failedKeep:
		shell.Stop(ctx, 0, a.mark())
		if a.Worktree, err = a.w.Unclaim(ctx, a.attempt()); a.Worktree != "" {
			a.log.Warn("its worktree is kept for debugging, unclaimed: "+a.Worktree, problem.Run("remove it", "worktree-remove", a.ID, "--discard", "--delete-branch"))
		}
	default:
		if err = a.remove(ctx, workspace.EndOptions{Discard: true, Cause: "work: " + detail}); err == nil {
			a.Branch = ""
		}
	}
	return status, detail, err
}

func (a *attempt) remove(ctx context.Context, opts workspace.EndOptions) error {
	outcome, err := a.w.EndAttempt(ctx, a.attempt(), opts)
	if a.log.outcome(outcome); err != nil {
		return fmt.Errorf("cleanup failed: %s", summary(err))
	}
	a.Worktree = ""
	return nil
}

// deliver commits finished work, removes its worktree, and merges it if that was asked for.
func (a *attempt) deliver(ctx context.Context) (status Status, detail string, err error) {
	if err := a.w.CommitLeftovers(ctx, a.attempt(), a.Message); err != nil {
		return "", "", fmt.Errorf("its changes could not be committed: %s", summary(err))
	}
	tip, err := a.w.Tip(context.WithoutCancel(ctx), a.attempt())
	if err != nil {
		return "", "", err
	}
	if tip != "" {
		a.Tip = tip
		a.record()
	}
	if err := a.remove(ctx, workspace.EndOptions{Cause: "work"}); err != nil || !a.Merge || tip == "" {
		return Completed, "", err
	}
	if a.windingUp {
		return Pending, "finished, but interrupted before its merge", nil
	}
	if err := context.Cause(ctx); err != nil {
		return "", "", err
	}
	merged, err := a.w.Merge(ctx, a.Branch, workspace.MergeOptions{Verify: a.run.Verify})
	if err != nil {
		return "", "", err
	}
	a.Merged = true
	outcome, err := a.w.TearDown(context.WithoutCancel(ctx), merged, false)
	if a.log.outcome(outcome); err != nil {
		return "", "", fmt.Errorf("%s, but cleanup failed: %s", merged.How, summary(err))
	}
	return Completed, merged.How, nil
}
