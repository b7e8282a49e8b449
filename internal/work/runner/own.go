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

// Only a worktree, a branch and a claim that were made for a task count as its
// own, whatever else goes by their names.

// ownTree returns the task's worktree, or nil.
func ownTree(v *view.View, t task.Task) *view.Tree {
	for _, tree := range v.Trees {
		if tree.Record().Task == t.ID {
			return tree
		}
	}
	return nil
}

// ownClaims returns the claims that the task's run holds for it.
func ownClaims(v *view.View, t task.Task) []*view.Claim {
	return view.Select(v.ClaimsWithID(t.ID), func(claim *view.Claim) bool { return claim.Run != "" && claim.Run == t.Run })
}

// ownTip returns the commit of the task's branch, or "" if that is gone or is another's.
func ownTip(ctx context.Context, w *workspace.Workspace, t task.Task) (string, error) {
	if t.Branch == "" {
		return "", nil
	}
	tip, err := w.Repo.Commit(ctx, git.Heads+t.Branch)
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

// hasLanded reports whether trunk holds the work up to a commit.
func hasLanded(ctx context.Context, w *workspace.Workspace, commit string) (bool, error) {
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return false, err
	}
	verdict := branches.JudgeCommit(ctx, commit, false)
	return verdict.OnTrunk(), verdict.Err
}
