package merge

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// advance moves trunk to a commit, and runs the hooks that follow a merge where trunk is checked out.
func (l *landing) advance(ctx context.Context, commit string) (ranHooks bool, err error) {
	l.w.Step("verified")
	intent := &journal.AdvanceIntent{Branch: l.Trunk, Old: l.branches.Tip(l.Trunk), New: commit}
	if err := txn.Advance(ctx, l.w, intent, "merge "+l.Branch); err != nil {
		return false, l.explainNoAdvance(intent.Path, err)
	}
	if intent.Path == "" || l.SkipHooks || !l.hooks.Has("post-merge", "post-commit") {
		return false, nil
	}
	l.runAfterHooks(ctx, intent.Path)
	return true, nil
}

// checkStillOnTrunk returns an error if a hook has taken the branch's work off trunk again.
func (l *landing) checkStillOnTrunk(ctx context.Context) error {
	stays, err := l.repo.IsAncestor(context.WithoutCancel(ctx), l.built, git.Heads+l.Trunk)
	if err == nil && !stays {
		return fmt.Errorf("%s was merged, but then a hook moved %s away from it", l.Branch, l.Trunk)
	}
	return err
}

// checkCanAdvance returns the error that advance would give because of trunk's checkout. It changes nothing.
func (l *landing) checkCanAdvance(ctx context.Context, commit string) error {
	tree, err := l.view.CheckoutToMove(ctx, l.Trunk)
	if err != nil || tree == nil {
		return err
	}
	if err := swap.Check(ctx, l.repo, swap.Forward(tree.Worktree, l.branches.Tip(l.Trunk), commit, "")); err != nil {
		return l.explainNoAdvance(tree.Path, err)
	}
	return nil
}

func (l *landing) runAfterHooks(ctx context.Context, checkout string) {
	g, done := workspace.Interruptible(ctx, l.repo.In(checkout))
	defer done()
	var err error
	if l.style == squash {
		err = errors.Join(g.RunHook(ctx, "post-merge", "1"), g.RunHook(ctx, "post-commit"))
	} else {
		err = g.RunHook(ctx, "post-merge", "0")
	}
	if err != nil {
		l.w.Log.Warn(err.Error())
	}
}

func (l *landing) explainNoAdvance(checkout string, failure error) error {
	_, isKnown := errors.AsType[*problem.Error](failure)
	if obstacles, inTheWay := errors.AsType[*swap.Obstacles](failure); inTheWay {
		return problem.New(problem.Failed, problem.LocalChanges, "%s was not moved, to keep what is in %s: %v", l.Trunk, checkout, obstacles).
			Detail(problem.FixLabel, "commit that or move it away, and merge again")
	}
	if isKnown || errors.Is(failure, swap.ErrMoved) {
		return failure
	}
	return fmt.Errorf("%s was not moved: %w", l.Trunk, failure)
}
