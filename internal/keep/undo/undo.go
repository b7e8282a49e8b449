package undo

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// Request says where to go back to.
type Request struct {
	// Name is a worktree. The default is the checkout that the caller is in.
	Name string
	// To is a checkpoint's id, or the end of one. The default is the newest that differs from now.
	To string
	// Force accepts another owner's worktree, and rescues what is in the way.
	Force  bool
	DryRun bool
}

// Result is what an undo did, or in a dry run would do.
type Result struct {
	Name, Path string
	Restored   checkpoint.Checkpoint
	// Saved is the id of the checkpoint of the state before the undo. It is "" in a dry run.
	Saved      string
	Difference checkpoint.Difference
	txn.Undone
}

// Undo saves the present state of a checkout, and goes back to an earlier one.
func Undo(ctx context.Context, w *workspace.Workspace, req Request) (*Result, error) {
	v, err := txn.LoadToChange(ctx, w, req.DryRun)
	if err != nil {
		return nil, err
	}
	tree, err := findCheckout(v, req.Name, "undo")
	if err != nil {
		return nil, err
	}
	u := &undoing{Request: req, w: w, view: v, tree: tree, checkout: v.CheckoutOf(tree), series: w.Checkpoints.SeriesOf(tree.Worktree)}
	if err := u.checkOwner(v, tree); err != nil {
		return nil, err
	}
	if req.DryRun {
		return u.dryRun(ctx)
	}
	return u.run(ctx)
}

// undoing is one request being carried out.
type undoing struct {
	Request
	w        *workspace.Workspace
	view     *view.View
	tree     *view.Tree
	checkout checkpoint.Checkout
	series   *checkpoint.Series
	// target is the checkpoint to go to, and plan the way there.
	target checkpoint.Checkpoint
	plan   *checkpoint.Plan
}

func (u *undoing) result() *Result {
	return &Result{Name: u.checkout.Name, Path: u.tree.Path, Restored: u.target, Difference: u.plan.Difference}
}

func (u *undoing) dryRun(ctx context.Context) (*Result, error) {
	present, err := u.series.Read(ctx, u.checkout)
	if err != nil {
		return nil, err
	}
	if err := u.choose(ctx, present); err != nil {
		return nil, err
	}
	if _, err := u.check(ctx, u.view, u.tree); err != nil {
		return nil, err
	}
	forecast := u.result()
	if len(u.plan.Obstacles) > 0 {
		forecast.Rescued = []result.Rescued{{Name: forecast.Name, Saved: u.plan.Obstacles}}
	}
	return forecast, nil
}

func (u *undoing) run(ctx context.Context) (*Result, error) {
	// Do a dry run first, so that an undo which is refused or has nothing to do takes no checkpoint.
	if _, err := u.dryRun(ctx); err != nil {
		return nil, err
	}
	open, err := u.w.Checkpoints.Open(ctx, u.checkout)
	if err != nil {
		return nil, notSaved(u.checkout.Name, err)
	}
	defer open.Close()
	saved, err := open.Take(ctx, checkpoint.Cause{Text: "before undo", Pin: true})
	if err != nil {
		return nil, fmt.Errorf("nothing was undone, since %w", notSaved(u.checkout.Name, err))
	}
	u.w.Step("present saved")
	if err := u.planFor(ctx, saved.Present, u.target); err != nil {
		return nil, err
	}
	staged, err := open.Stage(ctx, u.plan, u.target)
	if err != nil {
		return nil, fmt.Errorf("nothing was undone: %w", err)
	}
	defer staged.Discard()
	u.w.Step("files staged")

	done := u.result()
	done.Saved = saved.ID
	err = txn.Change(ctx, u.w, func(ctx context.Context, tx *txn.Tx) (err error) {
		done.Undone, err = u.apply(ctx, tx, staged)
		return err
	})
	if err != nil {
		txn.Announce(u.w, result.Outcome{Rescued: done.Rescued})
		return nil, u.explain(err, saved.ID)
	}
	ignored := slices.Sorted(slices.Values(done.KeptIgnored))
	done.Difference.Files = view.Select(done.Difference.Files, func(file string) bool {
		_, stays := slices.BinarySearch(ignored, file)
		return !stays
	})
	return done, nil
}

// apply checks everything again under the lock, and changes the checkout.
func (u *undoing) apply(ctx context.Context, tx *txn.Tx, staged *checkpoint.Staged) (txn.Undone, error) {
	tree := tx.Current(u.tree)
	if tree == nil {
		return txn.Undone{}, view.NotFound(u.checkout.Name)
	}
	if err := u.checkOwner(tx.View, tree); err != nil {
		return txn.Undone{}, err
	}
	step, err := u.check(ctx, tx.View, tree)
	if err != nil {
		return txn.Undone{}, err
	}
	for _, claim := range view.Select(tree.Claims, tx.BlocksCaller) {
		u.w.Log.Warn(fmt.Sprintf("%s is claimed (%s); undoing anyway", u.checkout.Name, guard.Holder(claim.Claim)))
	}
	step.Staged = staged
	return tx.Undo(ctx, step)
}

// explain says what state a failure has left the checkout in.
func (u *undoing) explain(failure error, saved string) error {
	if problem.IsRefusal(failure) {
		return failure
	}
	if u.series.Interrupted() == "" {
		return fmt.Errorf("nothing was undone: %w", failure)
	}
	return problem.Wrap(problem.Failed, problem.Other, fmt.Errorf("the undo stopped midway: %w", failure)).Hint(
		problem.RunOn("finish it", "undo", u.checkout.Name),
		problem.RunOn("or go back to before it", "undo", u.checkout.Name, "--to", saved))
}
