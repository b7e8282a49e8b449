package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// Request says where to go back to.
type Request struct {
	// Name is a worktree. The default is the checkout that the caller is in.
	Name string
	// To is a checkpoint's id, the end of one, or an age. The default is the newest that differs from now.
	To string
	// Paths, if there are any, are the only files and folders that go back.
	Paths []string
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
	// Rescued lists the rescues of the files that were in the way.
	Rescued []result.Rescued
	// KeptIgnored lists the files that were not deleted because git ignores them.
	KeptIgnored []string
	// ChangedIgnored lists the ignored files that were not overwritten with their saved version.
	ChangedIgnored []string
	// CommitsUndone is how many commits the branch was moved back. It is 0 if the branch was moved in another way.
	CommitsUndone int
	// Busy lists the files that stayed as they are, because something is writing them.
	Busy []string
	// Changing lists the files that came back as they were read while something was writing them.
	Changing []string
	// SomePaths is set if the request named paths.
	SomePaths bool
	// TakeBackPaths are the absolute paths to take from the Saved checkpoint, to reverse an undo of some paths.
	// It is empty if that takes the whole checkpoint, because a path was missing.
	TakeBackPaths []string
}

// NameAfter returns a name that leads to the checkout after the undo. Name may be that of a branch that it has left.
func (r *Result) NameAfter() string {
	if left := r.Difference.From.Branch; left == r.Name && left != r.Difference.To.Branch {
		return r.Path
	}
	return r.Name
}

// HintToTakeBack returns the command that reverses the undo.
func (r *Result) HintToTakeBack() problem.Hint {
	return HintToGoTo("take that back", r.NameAfter(), state.ShortID(r.Saved), r.TakeBackPaths...)
}

// Undo saves the present state of a checkout, and goes back to an earlier one.
func Undo(ctx context.Context, w *workspace.Workspace, req Request) (*Result, error) {
	v, finished, err := load(ctx, w, req.DryRun)
	if err != nil {
		return nil, err
	}
	tree, err := findCheckout(v, req.Name, "undo")
	if err != nil {
		return nil, err
	}
	u := &undoing{Request: req, w: w, view: v, tree: tree, checkout: v.CheckoutOf(tree), series: w.Checkpoints.SeriesOf(tree.Worktree)}
	if u.paths, err = u.pathsInCheckout(); err != nil {
		return nil, err
	}
	if done := u.finishedByRecovery(finished); done != nil {
		return done, nil
	}
	if err := u.checkOwner(v, tree); err != nil {
		return nil, err
	}
	// Do a dry run first, so that an undo which is refused or has nothing to do takes no checkpoint.
	forecast, err := u.dryRun(ctx)
	if err != nil || req.DryRun {
		return forecast, err
	}
	return u.run(ctx)
}

// load recovers interrupted operations, except in a dry run. It returns the undos that it has finished.
func load(ctx context.Context, w *workspace.Workspace, dryRun bool) (*view.View, []txn.FinishedUndo, error) {
	if dryRun {
		v, err := view.Load(ctx, w)
		return v, nil, err
	}
	v, recovered, err := txn.Recover(ctx, w)
	txn.Announce(w, recovered.Tidied)
	return v, recovered.Undos, err
}

// beforeUndo is the cause of the checkpoints that undo takes.
const beforeUndo = "before undo"

// undoing is one request being carried out.
type undoing struct {
	Request
	w        *workspace.Workspace
	view     *view.View
	tree     *view.Tree
	checkout checkpoint.Checkout
	series   *checkpoint.Series
	paths    []checkpoint.Path
	use      checkpoint.Use
	// next is the id of the checkpoint that an undo without --to starts from, or "".
	next string
	// target is the checkpoint to go to, and plan the way there.
	target checkpoint.Checkpoint
	plan   *checkpoint.Plan
}

// finishedByRecovery returns the result of an interrupted undo that this request repeats, or nil.
// The request must then not go back a second step.
func (u *undoing) finishedByRecovery(finished []txn.FinishedUndo) *Result {
	at := slices.IndexFunc(finished, func(done txn.FinishedUndo) bool { return done.Path == u.tree.Path && slices.Equal(done.Paths, u.paths) })
	if at < 0 || u.To != "" {
		return nil
	}
	done := finished[at]
	restored := checkpoint.Matching(listed(u.w, u.series), done.Checkpoint, time.Now())
	if len(restored) == 0 {
		return nil
	}
	return &Result{
		Name: u.checkout.Name, Path: done.Path, Restored: restored[0], Saved: done.Saved, Busy: done.Busy, SomePaths: len(u.paths) > 0,
		Difference: checkpoint.Difference{Files: done.Files, From: done.From, To: done.To},
	}
}

func (u *undoing) result(ctx context.Context) *Result {
	plan := u.plan
	done := &Result{
		Name: u.checkout.Name, Path: u.tree.Path, Restored: u.target, SomePaths: len(u.paths) > 0,
		Difference: plan.Difference, KeptIgnored: plan.KeptIgnored, Busy: plan.Busy,
		ChangedIgnored: plan.ChangedIgnored(), CommitsUndone: u.countCommitsUndone(ctx),
	}
	for _, path := range plan.Target.Changing {
		if slices.Contains(plan.Files, string(path)) {
			done.Changing = append(done.Changing, string(path))
		}
	}
	return done
}

// countCommitsUndone is only for the report, so an error counts as none.
func (u *undoing) countCommitsUndone(ctx context.Context) int {
	from, to := u.plan.From, u.plan.To
	if from.Branch != to.Branch || from.Tip == to.Tip || from.Tip == "" || to.Tip == "" {
		return 0
	}
	if goesStraightBack, _ := u.w.Repo.IsAncestor(ctx, to.Tip, from.Tip); !goesStraightBack {
		return 0
	}
	commits, _ := u.w.Repo.Picks(ctx, from.Tip, to.Tip)
	return len(commits)
}

func (u *undoing) dryRun(ctx context.Context) (*Result, error) {
	present, err := u.series.Read(ctx, u.checkout)
	if err != nil {
		return nil, err
	}
	if u.use, err = u.findUse(ctx); err != nil {
		return nil, err
	}
	if err := u.choose(ctx, present); err != nil {
		return nil, err
	}
	if u.plan.None() && len(u.plan.Busy) > 0 {
		return nil, u.allBusy(u.plan.Busy).Hint(u.hintsPastBusy(ctx, present)...)
	}
	if _, err := u.check(ctx, u.view, u.tree); err != nil {
		return nil, err
	}
	forecast := u.result(ctx)
	if len(u.plan.Obstacles) > 0 {
		forecast.Rescued = []result.Rescued{{Name: forecast.Name, Saved: u.plan.Obstacles}}
	}
	return forecast, nil
}

func (u *undoing) run(ctx context.Context) (*Result, error) {
	defer txn.ReapLater(ctx, u.w)
	open, err := u.w.Checkpoints.Open(ctx, u.checkout)
	if err != nil {
		return nil, notSaved(u.checkout.Name, err)
	}
	defer open.Close()
	if err := open.StartNextUndoAt(u.next, len(u.paths) == 0); err != nil {
		return nil, fmt.Errorf("nothing was undone: %w", err)
	}
	saved, err := open.Take(ctx, checkpoint.Cause{Text: beforeUndo, Destructive: true, ByUndo: true, UndonePaths: u.paths})
	if err != nil {
		return nil, fmt.Errorf("nothing was undone, since %w", notSaved(u.checkout.Name, err))
	}
	u.w.Step("present saved")
	if err := u.planFor(ctx, saved.Present, u.target); err != nil {
		return nil, err
	}

	step := txn.Undo{Tree: u.tree, Plan: u.plan, Source: u.target, Saved: saved.ID, Paths: u.paths, Check: u.checkAgain}
	undone, err := step.Run(ctx, u.w)
	if err != nil {
		txn.Announce(u.w, result.Outcome{Rescued: undone.Rescued})
		return nil, explain(err)
	}
	done := u.result(ctx)
	done.Saved = saved.ID
	done.Rescued = undone.Rescued
	done.Difference.Files = undone.Files
	done.Busy = slices.Sorted(slices.Values(slices.Concat(done.Busy, undone.Busy)))
	if done.Difference.None() && len(done.Busy) > 0 {
		return nil, u.allBusy(done.Busy)
	}
	if len(u.paths) > 0 {
		if _, missing := saved.Present.Pick(&saved.Present.State, u.paths); len(missing) == 0 {
			done.TakeBackPaths = u.absolutePaths()
		}
		if err := open.NotePathUndo(u.target.ID, u.paths); err != nil {
			u.w.Log.Warn("repeating this may not go further back: " + err.Error())
		}
	}
	if u.plan.ChangesIgnoreRules() {
		u.warnOfExposed(ctx)
	}
	TellAgents(ctx, u.view, u.tree, "aw undo has gone back to the checkpoint "+u.target.ShortID(), undone.Files)
	return done, nil
}

// warnOfExposed names the files that git ignored before the undo, and would now commit.
func (u *undoing) warnOfExposed(ctx context.Context) {
	after, err := u.series.Read(ctx, u.checkout)
	if err != nil {
		u.w.Log.Warn("cannot tell which files git no longer ignores: " + err.Error())
		return
	}
	if exposed := u.plan.Exposed(after); len(exposed) > 0 {
		u.w.Log.Warn("git no longer ignores " + text.FirstFew(exposed))
	}
}

// checkAgain asks the guards under the repository's lock.
func (u *undoing) checkAgain(ctx context.Context, v *view.View, tree *view.Tree) (txn.Clearance, error) {
	if err := u.checkOwner(v, tree); err != nil {
		return txn.Clearance{}, err
	}
	clearance, err := u.check(ctx, v, tree)
	if err != nil {
		return clearance, err
	}
	for _, claim := range view.Select(tree.Claims, v.BlocksCaller) {
		u.w.Log.Warn(fmt.Sprintf("%s is claimed (%s); undoing anyway", u.checkout.Name, guard.Holder(claim.Claim)))
	}
	return clearance, nil
}

func (u *undoing) allBusy(files []string) *problem.Error {
	return problem.New(problem.Failed, problem.InUse, "nothing was undone: only %s differs from the checkpoint %s, and something is writing it",
		text.FirstFew(files), u.target.ShortID()).
		Detail(problem.FixLabel, "stop that program and repeat this, or pick another checkpoint with --to").
		Hint(u.listHint())
}

// explain says what state a failure has left the checkout in.
func explain(failure error) error {
	switch {
	case problem.IsRefusal(failure):
		return failure
	case errors.Is(failure, txn.ErrUndoHalfDone):
		return problem.Wrap(problem.Failed, problem.Other, failure).Hint(problem.Run("finish it", "doctor", "--fix"))
	case errors.Is(failure, chunks.ErrDamaged):
		return problem.Wrap(problem.Failed, problem.Other, fmt.Errorf("nothing was undone: %w", failure)).
			Hint(problem.Run("mend it, or give that file up", "doctor", "--fix"))
	}
	return fmt.Errorf("nothing was undone: %w", failure)
}
