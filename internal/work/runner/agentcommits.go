package runner

import (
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

// noteWhereAgentStarts records the branch's tip before a round, unless earlier commits are still unchecked.
func (a *attempt) noteWhereAgentStarts(ctx context.Context) (err error) {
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
		return refusalOfAgents(err, "The changes that you committed yourself were refused. Amend those commits:")
	}
	for _, commit := range unchecked.commits {
		if err := g.RunCommitMsg(ctx, tree.Admin, commit.Message); err != nil {
			subject, _, _ := strings.Cut(commit.Message, "\n")
			return refusalOfAgents(err, "The message of your commit \""+subject+"\" was refused. Reword it:")
		}
	}
	return nil
}

// uncheckedWork is what a task's branch has gained since git's hooks last passed it.
type uncheckedWork struct {
	base, tip string
	commits   []git.Authored
}

// findUnchecked leaves out what the branch has taken in from trunk, since that is not the agent's work.
func (a *attempt) findUnchecked(ctx context.Context) (work uncheckedWork, err error) {
	branches, err := trunk.List(ctx, a.w)
	if err != nil {
		return work, err
	}
	work.base = a.UncheckedSince
	work.tip = branches.Tip(a.Branch)
	others := append(branches.TrunkTips(), a.UncheckedSince)
	if a.PausedMerge != nil {
		others = append(others, a.PausedMerge.Commit)
	}
	if work.commits, err = a.w.Repo.Messages(ctx, work.tip, others...); err != nil {
		return work, err
	}
	onTrunk, err := branches.Start(ctx)
	if err != nil {
		return work, err
	}
	shared, err := a.w.Repo.CommonAncestor(ctx, []string{onTrunk.Commit, work.tip})
	if err != nil || shared == "" {
		return work, err
	}
	hadItBefore, err := a.w.Repo.IsAncestor(ctx, shared, work.base)
	if !hadItBefore {
		work.base = shared
	}
	return work, err
}

// refusalOfAgents turns a hook's failure into a hookRefusal, and returns any other error as it is.
func refusalOfAgents(err error, heading string) error {
	if hook, isHooks := errors.AsType[*git.HookError](err); isHooks {
		if failed, ran := errors.AsType[*git.Error](hook.Cause); ran && failed.Code > 0 {
			return &hookRefusal{output: failed.Stderr, heading: heading, isOfAgentsCommits: true}
		}
	}
	return err
}
