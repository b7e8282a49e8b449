package runner

import (
	"cmp"
	"context"
	"fmt"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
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

// clearUncheckedIfNoCommits is for the end of an attempt. If the agent has made no commit, later commits are a
// person's, and need no second check.
func (a *attempt) clearUncheckedIfNoCommits(ctx context.Context) {
	if a.UncheckedSince == "" || a.TakenOff != nil {
		return
	}
	if tip, err := ownTip(ctx, a.w, *a.Task); err == nil && tip == a.UncheckedSince {
		a.UncheckedSince = ""
	}
}

// commitThroughHooks commits what the agent left, and has git's hooks judge the commits that the agent made itself.
func (a *attempt) commitThroughHooks(ctx context.Context, made *setUp) error {
	if err := a.recoverTakenOff(ctx, made.tree); err != nil {
		return err
	}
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
		// The hooks may have formatted some files, or refused the commits.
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
	if _, areDue, err := dueHooks(uninterrupted, a.w, *a.Task); err != nil || !areDue {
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

// runHooksAgain takes the unchecked commits off the branch, so that the hooks see their changes as staged. If the hooks
// pass, the commits are put back. Otherwise the changes stay staged, like any that the agent has left. A commit that
// a hook refuses may hold a secret, so it must not stay in the branch's history.
func (a *attempt) runHooksAgain(ctx context.Context, tree *view.Tree) error {
	interrupted := ctx.Err() != nil
	if interrupted {
		ctx = context.WithoutCancel(ctx)
	}
	g, done := a.gitIn(ctx, tree.Path)
	defer done()
	g, hooks, err := a.withCommitHooks(ctx, g, tree, interrupted)
	if err != nil || !hooks.Has(commitHooks...) {
		return err
	}
	work, err := findUnchecked(ctx, a.w, *a.Task)
	if err != nil {
		return fmt.Errorf("read the agent's commits: %w", err)
	}
	if work.base == work.tip {
		return nil
	}
	failure := a.checkOverwritten(ctx, work, hooks)
	if failure != nil && (ctx.Err() != nil || !isRefusalOfHook(failure)) {
		return failure
	}
	turn, err := waitToRunHooks(ctx, a.w)
	if err != nil {
		return err
	}
	defer turn.End()

	a.TakenOff = &task.TakenOff{Base: work.base, Tip: work.tip}
	a.record()
	if err := a.moveBranch(ctx, "activework: take commits off for the hooks", work.tip, work.base); err != nil {
		return err
	}
	a.w.Step("taken off for the hooks")
	if failure == nil {
		failure = work.runHooksOnStaged(ctx, g, tree.Admin)
	}
	switch {
	case failure == nil:
		return a.putCommitsBack(ctx)
	case ctx.Err() != nil || !isRefusalOfHook(failure):
		return cmp.Or(a.recoverTakenOff(ctx, tree), failure)
	}
	a.log.writeOutput("commit", failure.Error())
	a.leaveTakenOff("git's hooks refused them")
	return nil
}

// checkOverwritten runs pre-commit on the commits whose files were changed again later. One may have a secret.
func (a *attempt) checkOverwritten(ctx context.Context, work uncheckedWork, hooks git.Hooks) error {
	if len(work.overwritten) == 0 || !hooks.Has("pre-commit") {
		return nil
	}
	return work.inScratch(ctx, a.w, hooks, work.runHooksOnOverwritten)
}

// recoverTakenOff puts the commits back after an interrupt or a crash, if exactly their changes are still staged.
func (a *attempt) recoverTakenOff(ctx context.Context, tree *view.Tree) error {
	if a.TakenOff == nil {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	tip, err := a.w.Repo.ResolveCommit(ctx, git.Heads+a.Branch)
	if err != nil {
		return err
	}
	if tip != a.TakenOff.Base { // They were never taken off, or the branch has moved on.
		a.TakenOff = nil
		return nil
	}
	staged, err := a.w.Repo.In(tree.Path).WriteTree(ctx)
	if err != nil {
		return err
	}
	isUnchanged, err := a.w.Repo.HasTree(ctx, a.TakenOff.Tip, staged)
	if err != nil {
		return err
	}
	if !isUnchanged {
		a.leaveTakenOff("a hook was interrupted, and the files have changed")
		return nil
	}
	return a.putCommitsBack(ctx)
}

func (a *attempt) putCommitsBack(ctx context.Context) error {
	if err := a.moveBranch(ctx, "activework: put commits back", a.TakenOff.Base, a.TakenOff.Tip); err != nil {
		return err
	}
	a.TakenOff = nil
	return nil
}

// leaveTakenOff gives the commits up. If a hook has left their changes in a stash, LastWork keeps the task from counting as done.
func (a *attempt) leaveTakenOff(why string) {
	a.log.Warn("the agent's own commits, up to " + text.ShortID(a.TakenOff.Tip) + ", were taken off its branch: " + why)
	a.LastWork = a.TakenOff.Tip
	a.TakenOff = nil
	a.record()
}

// moveBranch moves the task's branch, and leaves its files and index alone.
func (a *attempt) moveBranch(ctx context.Context, reason, from, to string) error {
	update := git.RefUpdate{Name: git.Heads + a.Branch, Old: from, New: to}
	return a.w.Repo.In(a.site.Path).UpdateRefs(context.WithoutCancel(ctx), reason, update)
}
