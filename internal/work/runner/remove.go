package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/inspect"
	"github.com/activework/activework/internal/worktree/remove"
)

// removeOwn removes the task's worktree and claim. The worktree stays if someone else has claimed it or has a
// process in it. The removal finishes even if ctx has ended, but a hook then gets little time.
func (a *attempt) removeOwn(ctx context.Context, fate flow.Fate, cause string) error {
	interrupted := ctx.Err() != nil
	if interrupted {
		ctx = context.WithoutCancel(ctx)
	}
	v, err := txn.LoadToChange(ctx, a.w, a.run.DryRun)
	if err != nil {
		return err
	}
	removals, err := a.planRemovals(ctx, v, fate, cause)
	if err != nil {
		return err
	}
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return err
	}
	inspect.Gather(ctx, v, branches, removals, a.run.DryRun)
	batch := remove.Batch{View: v, Trunk: branches.Trunk, DryRun: a.run.DryRun, IgnoreHookFailure: fate == flow.DiscardWork, AfterSignal: interrupted}
	if a.run.DryRun {
		assumeWoundUp(removals[0], fate)
	} else if fate != flow.DiscardWork {
		if batch.BeforeRemoval, err = a.allowSetUpChanges(removals[0]); err != nil {
			return err
		}
	}
	outcome, err := batch.RunOrRefuse(ctx, removals...)
	if problem.IsRefusal(err) {
		outcome.Kept = nil // The error has the reasons.
	}
	a.log.outcome(outcome)
	if err == nil {
		a.Worktree = ""
		a.SetUp = nil
	}
	return err
}

// removeEarlierAttempt rescues and removes what an earlier attempt has left, to make room for a retry.
func (a *attempt) removeEarlierAttempt(ctx context.Context) error {
	if err := a.removeOwn(ctx, flow.DiscardWork, "work: replaced by a retry"); err != nil {
		return fmt.Errorf("its earlier attempt is in the way: %w", err)
	}
	return nil
}

// allowSetUpChanges allows the removal if only set-up's files and disposable folders are changed. It returns a
// function that reverts set-up's files, so that they need no rescue. The function is nil in any other case.
func (a *attempt) allowSetUpChanges(removal *inspect.Removal) (func(context.Context) error, error) {
	if removal.Tree == nil || removal.Contents == nil {
		return nil, nil
	}
	made, err := a.readSetUp(removal.Tree)
	if err != nil || len(made.untouched)+len(a.skippedFolders) == 0 {
		return nil, err
	}
	changed := slices.Concat(removal.Contents.Changed, removal.Contents.Untracked)
	if len(without(changed, append(made.paths(), a.skippedFolders...))) > 0 {
		return nil, nil
	}
	removal.Lift.Work = true
	return func(ctx context.Context) error {
		made, err := a.readSetUp(removal.Tree) // The pre_remove hook may have changed some.
		if err != nil {
			return err
		}
		return made.revert(ctx, a.w.Repo)
	}, nil
}

// assumeWoundUp is for a dry run. It changes the facts to what they will be once the agent is stopped, and
// finished work is committed.
func assumeWoundUp(removal *inspect.Removal, fate flow.Fate) {
	removal.Users = nil
	if removal.Contents != nil && fate != flow.DiscardWork {
		removal.Contents.Changed = nil
		removal.Contents.Untracked = nil
	}
}

func (a *attempt) planRemovals(ctx context.Context, v *view.View, fate flow.Fate, cause string) ([]*inspect.Removal, error) {
	own := &inspect.Removal{
		Target: inspect.Target{Name: a.ID, Branch: a.Branch, Releases: ownClaims(v, *a.Task)},
		Policy: inspect.Policy{Lift: guard.Overrides{Work: fate == flow.DiscardWork}, ForBranch: inspect.NeverDelete, Cause: cause},
	}
	if tree := ownTree(v, *a.Task); tree != nil {
		own.Tree = tree
		own.Branch = tree.WorkBranch()
	}
	if fate == flow.DropLandedBranch {
		own.ForBranch = inspect.DeleteIfLanded
		own.JustLanded = a.landed
	}
	if fate != flow.DiscardWork {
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
