package undo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// choose picks the checkpoint to go to, and plans the way there.
func (u *undoing) choose(ctx context.Context, present *checkpoint.Reading) error {
	saved := listed(u.w, u.series)
	candidates := u.candidates(ctx, present, saved)
	if len(candidates) > 0 {
		u.next = candidates[0].ID
	}
	if u.To != "" {
		target, err := checkpoint.Find(saved, u.checkout.Name, u.To, func(id string) problem.Hint {
			return HintToGoTo("go back to the oldest", u.checkout.Name, id, u.absolutePaths()...)
		})
		if err != nil {
			return err
		}
		return u.planFor(ctx, present, target)
	}

	if len(u.paths) > 0 {
		candidates = u.candidatesForPaths(saved)
	}
	var lacking error
	var changedIgnored []string
	hasPaths := false
	for _, candidate := range candidates {
		err := u.planFor(ctx, present, candidate)
		if errors.Is(err, errNoSuchPath) {
			lacking = err
			continue
		}
		if err != nil || !u.plan.None() || len(u.plan.Busy) > 0 {
			return err
		}
		changedIgnored = append(changedIgnored, u.plan.ChangedIgnored()...)
		hasPaths = true
	}
	passedOver := view.Select(saved, func(each checkpoint.Checkpoint) bool { return len(u.paths) > 0 && indexOf(candidates, each.ID) < 0 })
	if hints := u.hintToFirstChange(ctx, present, passedOver, "take that version"); hints != nil {
		return problem.New(problem.Failed, problem.NotFound, "nothing was undone: %s has no other version, apart from what an undo has replaced", text.FirstFew(u.Paths)).Hint(hints...)
	}
	if lacking != nil && !hasPaths {
		return problem.New(problem.Failed, problem.NotFound, "no checkpoint of %s has %s", u.checkout.Name, strings.Join(u.Paths, " and ")).Hint(u.listHint())
	}
	if len(changedIgnored) > 0 && len(u.paths) > 0 {
		return problem.New(problem.Failed, problem.NotFound, "nothing was undone: git ignores %s, so it comes back only if it is missing", changedIgnored[0]).
			Detail(problem.FixLabel, "move it away, and repeat this")
	}
	nothing := u.nothingToUndo(len(saved) > 0)
	if len(changedIgnored) > 0 {
		nothing.Detail("note", "the ignored file "+changedIgnored[0]+" has changed, but undo never overwrites an ignored file")
	}
	return nothing
}

// hintToFirstChange returns the command that goes to the first of some checkpoints that would change anything, if there is one.
func (u *undoing) hintToFirstChange(ctx context.Context, present *checkpoint.Reading, among []checkpoint.Checkpoint, label string) []problem.Hint {
	trial := *u
	for _, saved := range among {
		if trial.planFor(ctx, present, saved) != nil || trial.plan.None() {
			continue
		}
		return []problem.Hint{HintToGoTo(label, u.checkout.Name, saved.ShortID(), u.absolutePaths()...)}
	}
	return nil
}

// HintToGoTo returns the command that takes a checkout, or only some absolute paths in it, to a checkpoint.
func HintToGoTo(label, name, id string, paths ...string) problem.Hint {
	flags := []string{"--to", id}
	for _, path := range paths {
		flags = append(flags, "--path", path)
	}
	return problem.RunOn(label, "undo", name, flags...)
}

func (u *undoing) absolutePaths() []string {
	var paths []string
	for _, path := range u.paths {
		paths = append(paths, filepath.Join(u.tree.Path, string(path)))
	}
	return paths
}

// hintsPastBusy points beyond a checkpoint that differs only in files that are being written.
func (u *undoing) hintsPastBusy(ctx context.Context, present *checkpoint.Reading) []problem.Hint {
	saved, _ := u.series.List()
	older := view.Select(saved, func(each checkpoint.Checkpoint) bool { return each.ID < u.target.ID })
	return u.hintToFirstChange(ctx, present, older, "or go further back")
}

// errNoSuchPath means that a checkpoint has nothing at one of the request's paths.
var errNoSuchPath = errors.New("has no such file")

func (u *undoing) planFor(ctx context.Context, present *checkpoint.Reading, target checkpoint.Checkpoint) error {
	state, err := u.series.Load(ctx, u.checkout, target)
	if err != nil {
		return explain(err)
	}
	if len(u.paths) > 0 {
		var unknown []checkpoint.Path
		if state, unknown = present.Pick(state, u.paths); len(unknown) > 0 {
			missing := fmt.Errorf("the checkpoint %s %w: %s", target.ShortID(), errNoSuchPath, unknown[0])
			return problem.Wrap(problem.Failed, problem.NotFound, missing).Hint(u.listHint())
		}
	}
	if state.Pruned {
		return problem.New(problem.Failed, problem.NotFound, "git has pruned the commit %s, which the checkpoint %s builds on", text.ShortID(target.Head), target.ShortID()).
			Hint(SavedFilesHint(u.checkout.Name, u.tree.Path, target), u.listHint())
	}
	u.target = target
	u.plan, err = present.PlanFor(ctx, state, u.use)
	return err
}

// SavedFilesHint returns the command that brings back all the files of a checkpoint, and leaves HEAD alone.
func SavedFilesHint(name, path string, saved checkpoint.Checkpoint) problem.Hint {
	return HintToGoTo("get its uncommitted files", name, saved.ShortID(), path)
}

// pathsInCheckout resolves the request's paths. A path counts from the caller's folder if that leads into the checkout, and else from the checkout's top.
func (u *undoing) pathsInCheckout() ([]checkpoint.Path, error) {
	var paths []checkpoint.Path
	for _, given := range u.Paths {
		abs := disk.Abs(u.w.Dir, given)
		if !disk.Within(u.tree.Path, abs) {
			abs = disk.Real(abs)
		}
		isHere := u.view.CheckoutContaining(abs) == u.tree
		if !isHere && filepath.IsLocal(given) {
			abs = filepath.Join(u.tree.Path, given)
		}
		rel, err := filepath.Rel(u.tree.Path, abs)
		if given == "" || err != nil || !filepath.IsLocal(rel) {
			return nil, problem.New(problem.Usage, problem.BadUsage, "%q is no path in %s", given, u.checkout.Name)
		}
		if rel == "." {
			rel = ""
		}
		paths = append(paths, checkpoint.Path(filepath.ToSlash(rel)))
	}
	return paths, nil
}

func (u *undoing) nothingToUndo(hasCheckpoints bool) *problem.Error {
	switch {
	case hasCheckpoints && len(u.paths) > 0:
		return problem.New(problem.Failed, problem.NotFound, "there is nothing to undo: no earlier checkpoint of %s differs in %s", u.checkout.Name, text.FirstFew(u.Paths)).
			Hint(u.listHint())
	case hasCheckpoints:
		return problem.New(problem.Failed, problem.NotFound, "there is nothing to undo: %s has no earlier checkpoint that differs from now", u.checkout.Name).
			Hint(u.listHint())
	}
	return problem.New(problem.Failed, problem.NotFound, "there is nothing to undo: %s has no checkpoints", u.checkout.Name).
		Hint(problem.RunOn("take one", "checkpoint", u.checkout.Name), problem.Run("list what removed worktrees have left", "restore"))
}

func (u *undoing) listHint() problem.Hint {
	return problem.RunOn("list them", "undo", u.checkout.Name, "--list")
}
