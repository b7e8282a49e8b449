package runner

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/work/task"
)

// windUp ends a task that was interrupted, in this run or in a dead one.
func (a *attempt) windUp(ctx context.Context) {
	group := 0
	if a.Agent.Alive() {
		group = a.Agent.PID
	}
	if shell.Stop(ctx, group, a.Mark()) > 0 {
		a.log.Info("stopped its processes")
	}
	a.windingUp = true
	a.finishAndRecord(ctx)
}

// ending is the state that a task is left in.
type ending struct {
	status task.Status
	detail string
}

// finishAndRecord does what the task's stage calls for, and records the outcome. If ctx ends midway, the task stays in
// progress, and windUp finishes the job.
func (a *attempt) finishAndRecord(ctx context.Context) {
	end, err := a.finishStage(ctx)
	if err != nil && ctx.Err() != nil && !a.windingUp {
		return
	}
	if err != nil {
		end = ending{task.NeedsAttention, problem.Summary(err)}
		if a.Detail != "" {
			end.detail = a.Detail + "; " + end.detail
		}
		if _, err := a.unclaim(ctx); err != nil {
			a.log.Warn(problem.Summary(err))
		}
	}
	a.end(end.status, end.detail)
}

func (a *attempt) finishStage(ctx context.Context) (ending, error) {
	end := ending{task.Failed, a.Detail}
	switch a.Stage {
	case task.Finished, task.Unchanged:
		end.status = task.Completed
	case task.Unfinished:
		end = ending{task.Pending, "interrupted"}
	}
	switch {
	case a.Branch == "" || a.Stage == task.Unchanged: // There is no worktree.
		return end, nil
	case a.Stage == task.Finished:
		return a.deliver(ctx)
	case a.Stage == task.FailedKeep:
		return end, a.keepForDebugging(ctx)
	}
	if err := a.removeOwn(ctx, discardWork, "work: "+end.detail); err != nil {
		return end, cleanupFailed(err)
	}
	a.Branch = ""
	return end, nil
}

func cleanupFailed(err error) error { return fmt.Errorf("cleanup failed: %s", problem.Summary(err)) }

func (a *attempt) keepForDebugging(ctx context.Context) error {
	shell.Stop(ctx, 0, a.Mark())
	name, err := a.unclaim(ctx)
	if a.Worktree != "" && err == nil {
		remove := problem.RunOn("remove it", "worktree-remove", name, "--discard", "--delete-branch")
		a.log.Warn("its worktree is kept for debugging, unclaimed: "+a.Worktree, remove)
	}
	return err
}

// unclaim releases the task's claim and notes where its worktree is. It returns that worktree's name.
func (a *attempt) unclaim(ctx context.Context) (name string, err error) {
	err = txn.Change(context.WithoutCancel(ctx), a.w, func(_ context.Context, tx *txn.Tx) error {
		if err := tx.Release("", ownClaims(tx.View, *a.Task)...); err != nil {
			return err
		}
		a.Worktree = ""
		if tree := ownTree(tx.View, *a.Task); tree != nil {
			a.Worktree = tree.Path
			name = tx.NameOf(tree)
		}
		return nil
	})
	return name, err
}
