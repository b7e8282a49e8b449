package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// An agent may commit by itself, and may skip git's hooks when it does. Git keeps no sign of that.
// So the hooks run again on whatever the agent has committed.

// recordTipBeforeRound records the branch's tip before a round, unless earlier commits are still unchecked.
func (a *attempt) recordTipBeforeRound(ctx context.Context) (err error) {
	if a.Branch != "" && a.UncheckedSince == "" {
		a.UncheckedSince, err = a.w.Repo.ResolveCommit(ctx, git.Heads+a.Branch)
	}
	return err
}

// commitThroughHooks commits what the agent left, and has git's hooks judge the commits that the agent made itself.
func (a *attempt) commitThroughHooks(ctx context.Context, made *setUp) error {
	agentsTip, err := a.w.Repo.ResolveCommit(context.WithoutCancel(ctx), git.Heads+a.Branch)
	if err != nil {
		return err
	}
	// This comes first, since what the agent left may correct what it committed.
	if err := a.commitLeftovers(ctx, made); err != nil {
		return err
	}
	if a.UncheckedSince != "" && a.UncheckedSince != agentsTip {
		if err := a.runHooksAgain(ctx, made.tree); err != nil {
			return err
		}
		// A hook may have formatted some files.
		if err := a.commitLeftovers(ctx, made); err != nil {
			return err
		}
	}
	a.UncheckedSince = ""
	return nil
}

// checkOutForHooks gives a task its worktree back, if git's hooks have yet to pass some of its commits.
// It returns the view to go on with.
func (a *attempt) checkOutForHooks(ctx context.Context, v *view.View) (*view.View, error) {
	uninterrupted := context.WithoutCancel(ctx)
	tip, err := ownTip(uninterrupted, a.w, *a.Task)
	if err != nil || tip == "" || tip == a.UncheckedSince {
		return v, err
	}
	hooks, err := a.w.Repo.Hooks(uninterrupted)
	if err != nil || !hooks.Has(commitHooks...) {
		return v, err
	}
	if a.windingUp {
		return nil, errInterruptedBeforeCommit
	}
	if err := a.reopen(ctx); err != nil {
		return nil, err
	}
	return view.Load(uninterrupted, a.w)
}

// runHooksAgain runs pre-commit on the unchecked commits as one change, and commit-msg on each of their messages.
func (a *attempt) runHooksAgain(ctx context.Context, tree *view.Tree) error {
	interrupted := ctx.Err() != nil
	if interrupted {
		ctx = context.WithoutCancel(ctx)
	}
	g, done := workspace.Interruptible(ctx, a.w.Repo.In(tree.Path).WithEnv(a.Mark()))
	defer done()
	g, hooks, err := a.withCommitHooks(ctx, g, tree, interrupted)
	if err != nil || !hooks.Has(commitHooks...) {
		return err
	}
	unchecked, err := a.findUnchecked(ctx)
	if err != nil {
		return fmt.Errorf("read the agent's commits: %w", err)
	}
	if unchecked.base == unchecked.tip {
		return nil
	}
	if err := g.RunPreCommitSince(ctx, unchecked.base, unchecked.tip); err != nil {
		return asHookRefusal(err, "The changes that you committed yourself were refused. Amend those commits:")
	}
	for _, commit := range unchecked.commits {
		if err := g.RunCommitMsg(ctx, tree.Admin, commit.Message); err != nil {
			subject, _, _ := strings.Cut(commit.Message, "\n")
			return asHookRefusal(err, "The message of your commit \""+subject+"\" was refused. Reword it:")
		}
	}
	return nil
}

// uncheckedWork is what a task's branch has gained since git's hooks last passed it.
type uncheckedWork struct {
	base, tip string
	commits   []git.Authored
}

// findUnchecked leaves out what the branch has taken in from trunk or its parent, since that is not the agent's work.
func (a *attempt) findUnchecked(ctx context.Context) (work uncheckedWork, err error) {
	repo := a.w.Repo
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return work, err
	}
	sources := branches.TrunkTips()
	if parent := branches.Tip(branches.Record(a.Branch).Footing.Parent.BranchName()); parent != "" {
		sources = append(sources, parent)
	}
	work.base = a.UncheckedSince
	work.tip = branches.Tip(a.Branch)
	for _, source := range sources {
		takenIn, err := repo.CommonAncestor(ctx, []string{source, work.tip})
		if err != nil {
			return work, err
		}
		baseHasIt, err := repo.IsAncestor(ctx, cmp.Or(takenIn, work.base), work.base)
		if err != nil {
			return work, err
		}
		if !baseHasIt {
			work.base = takenIn
		}
	}
	work.commits, err = repo.Messages(ctx, work.tip, append(sources, a.UncheckedSince)...)
	return work, err
}

// asHookRefusal turns a hook's failure into a hookRefusal, and returns any other error as it is.
func asHookRefusal(err error, heading string) error {
	if hook, isHooks := errors.AsType[*git.HookError](err); isHooks {
		if failed, ran := errors.AsType[*git.Error](hook.Cause); ran && failed.Code > 0 {
			return &hookRefusal{output: failed.Stderr, heading: heading, agentCommitted: true}
		}
	}
	return err
}
