package runner

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/guard"
	"github.com/activework/activework/internal/handler/remove"
	"github.com/activework/activework/internal/inspect"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/task"
	"github.com/activework/activework/internal/trunk"
	"github.com/activework/activework/internal/txn"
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
	a.settle(ctx)
}

// ending is the state that a task is left in.
type ending struct {
	status task.Status
	detail string
}

// settle does what the task's stage calls for. If ctx ends midway, the task
// stays in progress, and windUp finishes the job.
func (a *attempt) settle(ctx context.Context) {
	end, err := a.clearUp(ctx)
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

func (a *attempt) clearUp(ctx context.Context) (ending, error) {
	end := ending{task.Failed, a.Detail}
	switch a.Stage {
	case task.Finished:
		end.status = task.Completed
	case task.Unfinished:
		end = ending{task.Pending, "interrupted"}
	}
	switch {
	case a.Branch == "": // It ran in the caller's checkout.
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
		if err := tx.Release("", ownClaims(tx.Snapshot, *a.Task)...); err != nil {
			return err
		}
		a.Worktree = ""
		if tree := ownTree(tx.Snapshot, *a.Task); tree != nil {
			a.Worktree = tree.Path
			name = tx.NameOf(tree)
		}
		return nil
	})
	return name, err
}

// workPolicy says what becomes of a task's work when its worktree is removed.
type workPolicy bool

const (
	// keepBranch removes only a clean worktree.
	keepBranch workPolicy = false
	// discardWork rescues and removes everything, the branch included.
	discardWork workPolicy = true
)

// removeOwn removes the task's worktree and claim. Someone else's claim or
// process keeps it. It finishes even if ctx has ended, with little time for a hook.
func (a *attempt) removeOwn(ctx context.Context, policy workPolicy, cause string) error {
	hurried := ctx.Err() != nil
	if hurried {
		ctx = context.WithoutCancel(ctx)
	}
	snap, err := txn.RecoverAndLoad(ctx, a.w, false)
	if err != nil {
		return err
	}
	removals, err := a.planRemovals(ctx, snap, policy, cause)
	if err != nil {
		return err
	}
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return err
	}
	inspect.Gather(ctx, snap, branches, removals, false)
	batch := remove.Batch{Snapshot: snap, Trunk: branches.Trunk, IgnoreHookFailure: policy == discardWork, Hurried: hurried}
	outcome, err := batch.RunOrRefuse(ctx, removals...)
	if problem.IsRefusal(err) {
		outcome.Kept = nil // The error has the reasons.
	}
	a.log.outcome(outcome)
	if err == nil {
		a.Worktree = ""
	}
	return err
}

func (a *attempt) planRemovals(ctx context.Context, snap *snapshot.Snapshot, policy workPolicy, cause string) ([]*inspect.Removal, error) {
	own := &inspect.Removal{
		Target: inspect.Target{Name: a.ID, Branch: a.Branch, Releases: ownClaims(snap, *a.Task)},
		Policy: inspect.Policy{Lift: guard.Overrides{Work: policy == discardWork}, ForBranch: inspect.NeverDelete, Cause: cause},
	}
	if tree := ownTree(snap, *a.Task); tree != nil {
		own.Tree = tree
		own.Branch = tree.WorkBranch()
	}
	if policy == keepBranch {
		return []*inspect.Removal{own}, nil
	}
	tip, err := ownTip(ctx, a.w, *a.Task)
	if err != nil || tip == "" {
		return []*inspect.Removal{own}, err
	}
	if own.Branch == a.Branch {
		own.ForBranch = inspect.AlwaysDelete
		return []*inspect.Removal{own}, nil
	}
	// The agent switched to another branch, which is not ours to delete.
	branch := &inspect.Removal{Target: inspect.OfBranch(a.Branch), Policy: inspect.Policy{ForBranch: inspect.AlwaysDelete, Cause: cause}}
	return []*inspect.Removal{own, branch}, nil
}
