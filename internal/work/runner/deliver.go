package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/branch/merge"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
)

// deliver commits finished work, removes its worktree, and merges it if that was asked for.
func (a *attempt) deliver(ctx context.Context) (ending, error) {
	a.setActivity("committing")
	changed, err := a.commitWork(ctx)
	if errors.Is(err, errInterruptedBeforeCommit) {
		_, releaseErr := a.unclaim(ctx)
		return ending{task.Pending, err.Error()}, releaseErr
	}
	if err != nil {
		return ending{}, fmt.Errorf("its changes could not be committed: %s", problem.Summary(err))
	}
	if len(a.skippedFolders) > 0 {
		a.log.Info("left out of its commit, as generated: " + text.FirstFew(a.skippedFolders))
	}
	workedInMain := !changed && len(a.ChangedInMain) > 0
	policy := keepBranch
	if !changed && a.Merge || workedInMain {
		policy = dropEmptyBranch
	}
	if err := a.removeOwn(ctx, policy, "work"); err != nil {
		return ending{}, cleanupFailed(err)
	}
	switch {
	case workedInMain:
		a.Stage = "" // The next run starts afresh.
		a.Branch = ""
		a.Tip = ""
		return ending{task.NeedsAttention, "it changed nothing in its worktree, but the main checkout gained changes while it ran: " + text.FirstFew(a.ChangedInMain)}, nil
	case !changed:
		a.Stage = task.Unchanged
		return ending{task.Completed, task.ChangedNothing}, nil
	case !a.Merge:
		return ending{task.Completed, ""}, nil
	case a.windingUp:
		return ending{task.Pending, "finished, but interrupted before its merge"}, nil
	case ctx.Err() != nil:
		return ending{}, context.Cause(ctx)
	}
	return a.land(ctx)
}

// commitWork commits all of the agent's work to its branch, checks it, and records the tip. It
// reports whether the agent changed anything.
func (a *attempt) commitWork(ctx context.Context) (changed bool, err error) {
	uninterrupted := context.WithoutCancel(ctx)
	v, err := view.Load(uninterrupted, a.w)
	if err != nil {
		return false, err
	}
	var made *setUp
	worktree := ""
	if tree := ownTree(v, *a.Task); tree != nil {
		if err := v.CheckUsable(tree); err != nil {
			return false, err
		}
		worktree = tree.Path
		if made, err = a.readSetUp(tree); err != nil {
			return false, err
		}
		if err := a.commitLeftovers(ctx, made); err != nil {
			return false, err
		}
	}
	own, err := ownBranch(uninterrupted, a.w, *a.Task)
	if err != nil {
		return false, err
	}
	tip, fork := own.tip, own.fork
	switch {
	case tip == "":
		return false, fmt.Errorf("its branch %s is gone", a.Branch)
	case a.lostWithWorktree(v, own):
		return false, errors.New("its worktree is gone")
	case fork != "" && tip != fork && tip != a.Tip:
		if err := a.checkCommitted(uninterrupted, fork, tip, made); err != nil {
			return false, err
		}
	}
	if tip != fork {
		if err := a.checkCommittedSecrets(uninterrupted, worktree, fork, tip); err != nil {
			a.Tip = "" // Only a task with a tip counts as ready to merge.
			return false, err
		}
	}
	a.Tip = tip
	a.record()
	return tip != fork, nil
}

// lostWithWorktree reports whether the worktree was removed before any of the work was committed.
func (a *attempt) lostWithWorktree(v *view.View, own taskBranch) bool {
	return a.Tip == "" && ownTree(v, *a.Task) == nil && own.tip == own.fork
}

func (a *attempt) land(ctx context.Context) (ending, error) {
	a.setActivity("merging")
	merged, err := merge.Land(ctx, a.w, a.Branch, merge.Request{Verify: a.run.Verify})
	if problem.Is(err, problem.Untrusted) {
		return ending{}, fmt.Errorf("%w; once you have read them, merge it with --trusted", err)
	}
	if err != nil {
		return ending{}, err
	}
	a.Merged = true
	a.Tip = cmp.Or(merged.Commit, a.Tip)
	outcome, err := merge.TearDown(context.WithoutCancel(ctx), a.w, merged, a.run.DryRun)
	a.log.outcome(outcome)
	if err != nil {
		return ending{}, fmt.Errorf("%s, but %w", merged.How, cleanupFailed(err))
	}
	return ending{task.Completed, merged.How}, nil
}
