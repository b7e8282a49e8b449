package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/guard"
)

// A worktree, a branch or a claim belongs to a task only if it was made for that task. Having
// the task's name is not enough.

// ownTree returns the task's worktree, or nil.
func ownTree(v *view.View, t task.Task) *view.Tree {
	for _, tree := range v.Trees {
		if tree.Record().Task == t.ID {
			return tree
		}
	}
	return nil
}

// ownClaims returns the claims that the task's run made for the task.
func ownClaims(v *view.View, t task.Task) []*view.Claim {
	return view.Select(v.ClaimsWithID(t.ID), func(claim *view.Claim) bool { return claim.Run != "" && claim.Run == t.Run })
}

// checkNobodyElseHolds fails if the task's worktree has a live claim that its run did not make.
// Even with the same owner, that is someone at work.
func checkNobodyElseHolds(v *view.View, t task.Task, tree *view.Tree) error {
	if len(ownClaims(v, t)) > 0 || len(tree.Claims) == 0 || tree.Claims[0].Dead() {
		return nil
	}
	return fmt.Errorf("it is claimed by %s", guard.Holder(tree.Claims[0].Claim))
}

// HeldWorktree returns the name of a task's worktree if a person or a live agent has claimed it, and otherwise "".
// No run goes on with the task until that claim is released.
func HeldWorktree(v *view.View, t task.Task) string {
	tree := ownTree(v, t)
	if tree == nil || checkNobodyElseHolds(v, t, tree) == nil {
		return ""
	}
	return v.NameOf(tree)
}

// ownTip returns the commit of the task's branch. It returns "" if the branch is gone, or was
// not made for the task.
func ownTip(ctx context.Context, w *workspace.Workspace, t task.Task) (string, error) {
	own, err := ownBranch(ctx, w, t)
	return own.tip, err
}

// taskBranch is where a task's branch is, where it started, and the commit of its parent that it is built on now.
type taskBranch struct{ tip, fork, standsOn string }

// ownBranch is ownTip, with the commit that the branch started from. That is "" if it is not known.
func ownBranch(ctx context.Context, w *workspace.Workspace, t task.Task) (taskBranch, error) {
	if t.Branch == "" {
		return taskBranch{}, nil
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return taskBranch{}, err
	}
	record := branches.Record(t.Branch)
	own := taskBranch{tip: branches.Tip(t.Branch), fork: record.Fork, standsOn: record.Footing.StandsOn}
	if own.tip == "" || own.tip == t.Tip || record.Task == t.ID {
		return own, nil
	}
	v, err := view.Load(ctx, w) // The record may have been lost.
	if err != nil {
		return taskBranch{}, err
	}
	if tree := ownTree(v, t); tree != nil && tree.Branch == t.Branch {
		return own, nil
	}
	return taskBranch{}, branches.CheckRecord(t.Branch)
}

// hasLanded reports whether trunk has the work up to a commit.
func hasLanded(ctx context.Context, w *workspace.Workspace, commit string) (bool, error) {
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return false, err
	}
	verdict := branches.CachingJudge().VerdictOnCommit(ctx, commit)
	return verdict.OnTrunk(), verdict.Err
}

// taskOfBranch returns the task that a branch was made for. If the task has given the branch up, and someone has
// restored it, the result describes that earlier attempt: it has not finished, and none of its commits are checked.
func taskOfBranch(ctx context.Context, w *workspace.Workspace, branch string) (t task.Task, found bool, err error) {
	store := task.NewStore(w.State)
	stored, err := store.List()
	if err != nil || len(stored) == 0 {
		return t, false, err
	}
	if at := slices.IndexFunc(stored, func(t task.Task) bool { return t.Branch == branch && !t.Merged }); at >= 0 {
		return stored[at], true, nil
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return t, false, err
	}
	record := branches.Record(branch)
	if record.Task == "" {
		return t, false, nil
	}
	if t, err = store.Load(record.Task); err != nil {
		return t, false, err
	}
	if t.Branch == "" || !isOfLatestAttempt(record, t) {
		t = task.Task{ID: t.ID, Spec: t.Spec, UncheckedSince: record.Fork}
	}
	t.Branch = branch // It may have been renamed.
	return t, true, nil
}

// isOfLatestAttempt reports whether a branch was made for a task's latest attempt, and not for an earlier one.
func isOfLatestAttempt(record state.Branch, t task.Task) bool {
	return record.Task == t.ID && !state.TimeOf(record.ID).Before(t.Started.Truncate(time.Millisecond))
}
