package undo

import (
	"context"
	"slices"
	"strings"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
)

// choose picks the checkpoint to go to, and plans the way there.
func (u *undoing) choose(ctx context.Context, present *checkpoint.Reading) error {
	saved := available(ctx, u.w, u.series)
	if u.To != "" {
		target, err := u.findByID(saved, u.To)
		if err != nil {
			return err
		}
		return u.planFor(ctx, present, target)
	}
	if interrupted := u.series.Interrupted(); interrupted != "" {
		if target, err := u.findByID(saved, interrupted); err == nil {
			return u.planFor(ctx, present, target)
		}
	}
	candidates, err := u.candidates(ctx, present, saved)
	if err != nil {
		return err
	}
	for _, candidate := range candidates {
		if err := u.planFor(ctx, present, candidate); err != nil {
			return err
		}
		if !u.plan.ChangesNothing() {
			return nil
		}
	}
	return u.nothingToUndo(len(saved) > 0)
}

// candidates returns the checkpoints to try, newest first. If the checkout is still as the
// last undo left it, only older checkpoints count, so that repeated undos walk back.
func (u *undoing) candidates(ctx context.Context, present *checkpoint.Reading, saved []checkpoint.Checkpoint) ([]checkpoint.Checkpoint, error) {
	current := u.series.Current()
	i := slices.IndexFunc(saved, func(each checkpoint.Checkpoint) bool { return current != nil && each.ID == current.ID })
	if i <= 0 {
		return saved, nil
	}
	if err := u.planFor(ctx, present, saved[i]); err != nil {
		return nil, err
	}
	if u.plan.ChangesNothing() || u.series.IsAsUndoLeftIt(present) {
		return saved[i+1:], nil
	}
	if u.series.WasConfirmed() {
		return saved[i:], nil
	}
	return saved, nil
}

func (u *undoing) planFor(ctx context.Context, present *checkpoint.Reading, target checkpoint.Checkpoint) error {
	state, err := u.series.Load(ctx, u.checkout, target)
	if err != nil {
		return err
	}
	u.target = target
	u.plan, err = present.PlanFor(state)
	return err
}

func (u *undoing) findByID(saved []checkpoint.Checkpoint, id string) (checkpoint.Checkpoint, error) {
	matching := view.Select(saved, func(each checkpoint.Checkpoint) bool { return each.ID == id || strings.HasSuffix(each.ID, "-"+id) })
	if len(matching) == 1 {
		return matching[0], nil
	}
	return checkpoint.Checkpoint{}, problem.New(problem.Failed, problem.NotFound, "%s has no checkpoint %q", u.checkout.Name, id).Hint(u.listHint())
}

func (u *undoing) nothingToUndo(hasCheckpoints bool) error {
	if hasCheckpoints {
		return problem.New(problem.Failed, problem.NotFound, "there is nothing to undo: %s has no earlier checkpoint that differs from now", u.checkout.Name).
			Hint(u.listHint())
	}
	return problem.New(problem.Failed, problem.NotFound, "there is nothing to undo: %s has no checkpoints", u.checkout.Name).
		Hint(problem.RunOn("take one", "checkpoint", u.checkout.Name))
}

func (u *undoing) listHint() problem.Hint {
	return problem.RunOn("list them", "undo", u.checkout.Name, "--list")
}
