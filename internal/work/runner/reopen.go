package runner

import (
	"context"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/hook"
)

// reopenFirstRound lets the agent go on from the files of a first round that did not finish.
func (a *attempt) reopenFirstRound(ctx context.Context) (event flow.Event, err error) {
	if err := a.reopen(ctx); err != nil {
		return event, err
	}
	a.log.Info("it goes on from its files")
	a.digestBefore, err = a.digestOfWork(ctx)
	return flow.Event{Kind: flow.Ready}, err
}

// reopen claims the task's worktree, or gives its branch a new one. It sets site.
func (a *attempt) reopen(ctx context.Context) error {
	if a.Branch == "" {
		a.site = a.run.checkout
		return nil
	}
	err := a.retryWhileClaimed(ctx, func() error {
		v, err := view.Load(ctx, a.w)
		if err != nil {
			return err
		}
		if tree := ownTree(v, *a.Task); tree != nil {
			return a.reclaim(ctx, v, tree)
		}
		return a.checkOutAgain(ctx)
	})
	if err != nil {
		return fmt.Errorf("its worktree could not be taken up again: %w", err)
	}
	a.Worktree = a.site.Path
	return nil
}

// reclaim claims the task's existing worktree. If set-up did not finish there and no agent has run, it repeats set-up.
func (a *attempt) reclaim(ctx context.Context, v *view.View, tree *view.Tree) (err error) {
	if err := v.CheckUsable(tree); err != nil {
		return err
	}
	if err := checkNobodyElseHolds(v, *a.Task, tree); err != nil {
		return err
	}
	if len(ownClaims(v, *a.Task)) == 0 {
		if _, err := claim.OnTree(ctx, a.w, tree, a.request(a.job).Claim); err != nil {
			return err
		}
	}
	if a.site, err = hook.SiteOf(ctx, v, tree); err != nil {
		return err
	}
	agentHasRun := a.Conversation != nil || len(a.Rounds) > 0
	if !tree.Record().NeedsSetUp || agentHasRun {
		return nil
	}
	site := a.site
	site.Marks = []string{a.Mark()}
	if err := create.SetUp(ctx, a.w, tree, site); err != nil {
		return err
	}
	return a.recordSetUp(ctx, tree)
}

// checkOutAgain makes a worktree for the task's branch. The path is the same as before, because clients find a
// conversation by its folder.
func (a *attempt) checkOutAgain(ctx context.Context) error {
	prefix, hasItsName := strings.CutSuffix(a.Branch, a.ID)
	if !hasItsName {
		return fmt.Errorf("its branch is now called %s: give it a name that ends in %s", a.Branch, a.ID)
	}
	// Create reuses only a branch that it finds by the worktree's name and the configured prefix.
	w := *a.w
	w.Config.BranchPrefix = prefix
	req := a.request(a.job)
	req.Branch = ""
	created, err := create.Create(ctx, &w, req)
	if err != nil {
		return err
	}
	if created.Existed {
		remove := a.run.log.formatHint(problem.RunOn("", "release-and-cleanup", a.ID))
		return fmt.Errorf("a worktree named %s exists at %s, and was not made for this task; %s removes it, and keeps the branch", a.ID, created.Path, remove)
	}
	a.site = created.Site
	if !a.run.hasSetUp {
		return nil
	}
	return a.recordSetUp(ctx, created.Tree)
}
