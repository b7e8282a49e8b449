package operations

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/problem"
)

// target is what a name stands for: a worktree, claims, both or neither.
type target struct {
	name string
	tree *tree
	held []*held
}

func (t target) found() bool { return t.tree != nil || len(t.held) > 0 }

func (v *view) targetOf(t *tree) target { return target{v.nameOf(t), t, t.held} }

// find matches a claim id, branch, directory name or path, whole. The command
// is the one to suggest if the name is ambiguous.
func (v *view) find(name, command string) (target, error) {
	if held := v.byID[name]; len(held) > 0 {
		return target{name, held[0].tree, held}, nil
	}
	trees := v.named(name)
	switch {
	case len(trees) > 1:
		doubt := problem.New(problem.Usage, problem.Ambiguous, "%q matches %d worktrees: name one by its path", name, len(trees))
		for _, t := range trees {
			doubt.Hint(problem.Run("", command, t.Path))
		}
		return target{}, doubt
	case len(trees) == 1:
		return v.targetOf(trees[0]), nil
	}
	path := disk.Real(disk.Abs(v.w.opts.Dir, name))
	if t := v.byPath[path]; t != nil {
		return v.targetOf(t), nil
	}
	if t := v.here(); t != nil && name == "." {
		return v.targetOf(t), nil
	}
	if v.main != nil && (name == v.main.Branch || path == v.main.Path) {
		return v.targetOf(v.main), nil
	}
	// A claim stands for its branch too, unless it has a worktree that is on another.
	return target{name: name, held: slices.DeleteFunc(slices.Clone(v.claimsOn(name)), func(h *held) bool { return h.tree != nil })}, nil
}

// named returns the linked worktrees with this branch or directory name, or
// else the one that was created under this name.
func (v *view) named(name string) []*tree {
	if trees := v.byName[name]; len(trees) > 0 {
		return trees
	}
	if t := v.byPath[disk.Real(v.w.pathFor(name))]; t != nil && t.record().Name == name {
		return []*tree{t}
	}
	return v.byName[v.w.branchFor(name)]
}

// nameOf returns the most natural name that leads back to the worktree.
func (v *view) nameOf(t *tree) string {
	if t.Main {
		if t.Branch != "" && len(v.byID[t.Branch]) == 0 || len(t.held) > 0 && t.held[0].ID == t.Branch {
			return t.Branch
		}
		return t.Path
	}
	names := []string{t.record().Name, "", filepath.Base(t.Path), t.Branch}
	if len(t.held) > 0 {
		names[1] = t.held[0].ID
	}
	for _, name := range names {
		if held := v.byID[name]; len(held) > 0 && held[0].tree == t {
			return name
		} else if len(held) == 0 && name != "" && name[0] != '-' && slices.Equal(v.named(name), []*tree{t}) {
			return name
		}
	}
	return t.Path
}

// pick is find for a name that may be left out. With nothing to choose from,
// it returns the zero target.
func (v *view) pick(name, command string) (target, error) {
	w := v.w
	if name != "" {
		return v.find(name, command)
	}
	if name = w.opts.DefaultName; name != "" {
		w.log.Info("Using " + name + " (from BRANCH)")
		return v.find(name, command)
	}
	if w.husk != "" {
		return target{}, nil // The caller's worktree is gone, and they mean no other.
	}
	picked, why := v.guess(command)
	if picked.found() {
		w.log.Info("Using " + picked.name + " (" + why + ")")
		return picked, nil
	}
	return target{}, v.doubt(command)
}

func (v *view) guess(command string) (picked target, why string) {
	w := v.w
	if t := v.here(); t != nil {
		return v.targetOf(t), "the worktree you are in"
	}
	if w.opts.Owner != "" {
		if own := v.ownedBy(w.owner); len(own) == 1 {
			return target{own[0].ID, own[0].tree, own}, "the only claim of " + w.owner
		}
	}
	managed := slices.DeleteFunc(slices.Clone(v.trees), func(t *tree) bool { return !v.managed(t) })
	if len(managed) == 1 && v.workedAlone(managed[0]) {
		return v.targetOf(managed[0]), "the only managed worktree"
	}
	if command == "release" && v.main != nil && len(v.main.held) == 1 && v.workedAlone(v.main) {
		return target{v.main.held[0].ID, v.main, v.main.held}, "the claim on this checkout"
	}
	return target{}, ""
}

func (v *view) ownedBy(owner string) []*held {
	return slices.DeleteFunc(slices.Clone(v.held), func(h *held) bool { return h.Owner != owner })
}

// workedAlone reports whether the worktree can only be the caller's. Agents
// often share an account, so any sign of a second claim rules that out.
func (v *view) workedAlone(t *tree) bool {
	record := t.record()
	if record.Overlapped || len(v.held) > min(len(t.held), 1) {
		return false
	}
	if len(t.held) == 0 {
		return record.Owner == "" || record.Owner == v.w.owner
	}
	claim := t.held[0]
	return (claim.Owner == "" || claim.Owner == v.w.owner) && !slices.ContainsFunc(v.file.Completed(), func(done claims.Completion) bool {
		return !done.Unlocked && done.ID != claim.ID && !done.At.Before(claim.ClaimedAt)
	})
}

// doubt lists what the caller may have meant, or is nil if there is nothing.
func (v *view) doubt(command string) error {
	doubt := problem.New(problem.Usage, problem.Ambiguous, "cannot tell which one you mean: name it")
	for _, h := range v.held {
		doubt.Hint(problem.Run("claimed by "+h.Owner, command, h.ID))
	}
	for _, t := range v.trees {
		if len(t.held) == 0 && v.managed(t) {
			doubt.Hint(problem.Run("unclaimed", command, v.nameOf(t)))
		}
	}
	if len(doubt.Hints) == 0 {
		return nil
	}
	return doubt
}

func notFound(name string) error {
	if name == "" {
		return problem.New(problem.Usage, problem.NotFound, "there is no worktree to pick: name one").Hint(problem.Run("list them", "status"))
	}
	return problem.New(problem.Failed, problem.NotFound, "there is no worktree named %q", name).Hint(problem.Run("list them", "status"))
}

// Names lists what a NAME argument may be: worktrees and claims.
func (w *Workspace) Names(ctx context.Context) ([]string, error) {
	v, err := w.look(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, t := range v.trees {
		names = append(names, v.nameOf(t))
	}
	for _, h := range v.held {
		names = append(names, h.ID)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
