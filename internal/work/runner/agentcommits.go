package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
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

// runHooksAgain uncommits the unchecked work, so that the hooks see it as staged. If they pass it, the commits are put
// back. Otherwise, and after a crash, the work stays staged like any that the agent has left. A commit that a hook
// refuses may hold a secret, so it must not stay in the branch's history.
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
	work, err := a.findUnchecked(ctx)
	if err != nil {
		return fmt.Errorf("read the agent's commits: %w", err)
	}
	if work.base == work.tip {
		return nil
	}
	turn, err := a.w.State.WaitTurn(ctx, state.CommitQueue, nil)
	if err != nil {
		return err
	}
	defer turn.End()

	lastWork := a.LastWork
	a.LastWork = work.tip // An interrupted hook may leave the work in a stash. The task must not then count as done.
	a.record()
	branch := git.Heads + a.Branch
	if err := g.UpdateRefs(ctx, "activework: uncommit for the hooks", git.RefUpdate{Name: branch, Old: work.tip, New: work.base}); err != nil {
		return err
	}
	a.w.Step("uncommitted for the hooks")
	if err := work.runHooks(ctx, g, tree); err != nil {
		a.log.Info("git's hooks did not pass the agent's own commits, up to " + text.ShortID(work.tip) + ", so their changes are committed anew")
		return context.Cause(ctx)
	}
	a.LastWork = lastWork
	return g.UpdateRefs(ctx, "activework: the hooks have passed", git.RefUpdate{Name: branch, Old: work.base, New: work.tip})
}

// uncheckedWork is what a task's branch has gained since git's hooks last passed it.
type uncheckedWork struct {
	base, tip string
	commits   []git.Authored
}

// runHooks runs pre-commit on what is staged, and commit-msg on each commit's message.
func (work uncheckedWork) runHooks(ctx context.Context, g git.Git, tree *view.Tree) error {
	g = g.WithEnv("GIT_EDITOR=:")
	if err := g.RunHook(ctx, "pre-commit"); err != nil {
		return err
	}
	file := filepath.Join(tree.Admin, "COMMIT_EDITMSG")
	for _, commit := range work.commits {
		if err := os.WriteFile(file, []byte(commit.Message), 0o666); err != nil {
			return err
		}
		if err := g.RunHook(ctx, "commit-msg", file); err != nil {
			return err
		}
	}
	return nil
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
