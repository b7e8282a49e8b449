package runner

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/hook"
)

// prepare checks once for the problems that would fail every task, and opens the log.
func (r *run) prepare(ctx context.Context) error {
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	if r.Parallel == 0 {
		err = r.findCheckout(ctx, v)
	} else {
		err = r.w.CheckPlacement()
	}
	if err != nil {
		return err
	}
	if r.PR {
		if err := r.prepareForPulls(ctx, v); err != nil {
			return err
		}
	}
	if err := r.resolveBase(ctx); err != nil || r.DryRun {
		return err
	}
	if r.hasSetUp, err = create.HasSetUp(ctx, r.w); err != nil {
		return err
	}
	return r.log.open(r.store.Logs, r.w.ID)
}

func (r *run) resolveBase(ctx context.Context) error {
	if r.Base == "" {
		return nil
	}
	branches, err := trunk.List(ctx, r.w)
	if err != nil {
		return err
	}
	if r.base, err = create.FindRevision(ctx, r.w, branches, "--base", r.Base); err != nil {
		return err
	}
	if !r.DryRun {
		if err := create.RecordIfPull(ctx, r.w, r.Base, r.base); err != nil {
			return err
		}
	}
	if err := r.checkBaseMayBePushed(ctx); err != nil || !r.Merge {
		return err
	}
	onTrunk, err := hasLanded(ctx, r.w, r.base)
	if err == nil && !onTrunk {
		r.w.Log.Warn(fmt.Sprintf("%s has work that %s lacks, which lands there with the first task", r.Base, branches.Trunk))
	}
	return err
}

// checkBaseMayBePushed refuses to push unread code. On a branch of the remote it would no longer count as unread.
func (r *run) checkBaseMayBePushed(ctx context.Context) error {
	if !r.Push {
		return nil
	}
	unread, err := lineage.HasUnread(ctx, r.w, r.base)
	if err != nil || !unread {
		return err
	}
	return lineage.RefuseUnread(r.Base, "no task was started for --push", lineage.VouchForCommit(r.base))
}

func (r *run) findCheckout(ctx context.Context, v *view.View) (err error) {
	tree := v.CallersCheckout()
	if tree == nil {
		return problem.New(problem.Usage, problem.BadUsage, "there is no checkout here to run tasks in: use --parallel")
	}
	r.checkout = v.SiteOf(tree)
	if err := v.CheckUsable(tree); err != nil || r.DryRun {
		return err
	}
	r.checkout, err = hook.SiteOf(ctx, v, tree)
	return err
}
