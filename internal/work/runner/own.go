package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/work/task"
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

// ownTip returns the commit of the task's branch. It returns "" if the branch is gone, or was
// not made for the task.
func ownTip(ctx context.Context, w *workspace.Workspace, t task.Task) (string, error) {
	if t.Branch == "" {
		return "", nil
	}
	tip, err := w.Repo.ResolveCommit(ctx, git.Heads+t.Branch)
	if err != nil || tip == "" || tip == t.Tip {
		return tip, err
	}
	reflog, err := w.Repo.Reflog(ctx, t.Branch)
	if err != nil {
		return "", err
	}
	if madeFor(t, reflog) {
		return tip, nil
	}
	v, err := view.Load(ctx, w) // The reflog may have expired.
	if err != nil {
		return "", err
	}
	if tree := ownTree(v, t); tree != nil && tree.Branch == t.Branch {
		return tip, nil
	}
	return "", nil
}

// madeFor reports whether a branch's reflog shows that it was created for a task.
func madeFor(t task.Task, reflog []git.LogEntry) bool {
	return slices.ContainsFunc(reflog, func(entry git.LogEntry) bool { return strings.HasSuffix(entry.Message, txn.TaskMark(t.ID)) })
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
