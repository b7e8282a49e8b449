package check

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/agents/cmdscan"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// Danger is what a shell command would do to one checkout.
type Danger struct {
	Tree *view.Tree
	// Removes is set if the worktree as a whole would go, and not only something in it.
	Removes bool
	// Guarded is set if activework would do that, and so keep its work.
	Guarded bool
}

// Effects lists what a shell command would destroy. Snap is nil if the worktrees could not be read.
func Effects(v *view.View, command, dir, home string) []cmdscan.Effect {
	find := func(dir, name string) string {
		if v == nil {
			return ""
		}
		if tree := asWeFind(v, dir, name); tree != nil {
			return tree.Path
		}
		return ""
	}
	return cmdscan.Scan(command, cmdscan.Place{Dir: dir, Home: home, FindWorktree: find})
}

// Dangers finds the checkouts that the effects of a shell command concern.
func Dangers(v *view.View, effects []cmdscan.Effect) []Danger {
	var dangers []Danger
	for _, effect := range effects {
		for _, danger := range dangersOf(v, effect) {
			if danger.Tree != nil && !slices.Contains(dangers, danger) {
				dangers = append(dangers, danger)
			}
		}
	}
	return dangers
}

func dangersOf(v *view.View, effect cmdscan.Effect) []Danger {
	path := disk.Destination(effect.Path)
	switch effect.Kind {
	case cmdscan.Delete:
		path = disk.Entry(effect.Path)
		return append(removalsBelow(v, path), Danger{Tree: v.CheckoutHolding(path)})
	case cmdscan.Sweep, cmdscan.SweepIgnored:
		return sweptBelow(v, path, effect.Kind == cmdscan.SweepIgnored)
	case cmdscan.Unregister:
		return []Danger{{Tree: asGitFinds(v, path, effect.Name), Removes: true}}
	case cmdscan.Force:
		return []Danger{{Tree: asWeFind(v, path, effect.Name), Removes: true, Guarded: true}}
	case cmdscan.Rewind:
		return []Danger{{Tree: asWeFind(v, path, effect.Name), Guarded: true}}
	}
	return []Danger{{Tree: v.CheckoutHolding(path)}}
}

// removalsBelow lists the worktrees that lose their folder, or their link to git, with a path.
func removalsBelow(v *view.View, path string) []Danger {
	var dangers []Danger
	for _, tree := range v.Trees {
		if disk.Within(path, filepath.Join(tree.Path, ".git")) || disk.Within(path, tree.Admin) {
			dangers = append(dangers, Danger{Tree: tree, Removes: true})
		}
	}
	return dangers
}

// sweptBelow lists the worktrees that git clean deletes. We have git ignore those that we make.
func sweptBelow(v *view.View, path string, withIgnored bool) []Danger {
	var dangers []Danger
	for _, tree := range v.Trees {
		if tree.Path != path && disk.Within(path, tree.Path) && (withIgnored || !tree.CreatedByUs()) {
			dangers = append(dangers, Danger{Tree: tree, Removes: true})
		}
	}
	return dangers
}

// asGitFinds returns the worktree that "git worktree" takes a name for: the end of its path, or else a path.
func asGitFinds(v *view.View, dir, name string) *view.Tree {
	ending := view.Select(v.Trees, func(tree *view.Tree) bool { return strings.HasSuffix(tree.Path, "/"+name) })
	if len(ending) == 1 && v.CheckoutHolding(dir) != nil {
		return ending[0]
	}
	return v.TreeAt(disk.Destination(disk.Joined(dir, name)))
}

// asWeFind returns the worktree that our own commands take a name for.
func asWeFind(v *view.View, dir, name string) *view.Tree {
	if name == "" {
		return v.TreeHolding(dir)
	}
	if target, _ := v.FindByName(name, ""); target.Tree != nil {
		return target.Tree
	}
	return v.TreeAt(disk.Destination(disk.Joined(dir, name)))
}

// Command refuses a shell command that would remove a claimed worktree, or destroy something in another owner's.
func Command(v *view.View, dangers []Danger) error {
	var reasons []*problem.Error
	var refused []*view.Tree
	for _, danger := range dangers {
		if reason := danger.refusal(v); reason != nil && !slices.Contains(refused, danger.Tree) {
			refused = append(refused, danger.Tree)
			reasons = append(reasons, reason)
		}
	}
	return problem.Join(reasons)
}

func (d Danger) refusal(v *view.View) *problem.Error {
	name := v.NameOf(d.Tree)
	deed := "destroy work in"
	if d.Removes {
		deed = "remove"
	}
	if others := v.OthersClaims(d.Tree); len(others) > 0 {
		return problem.New(problem.Refused, problem.Claimed, "This command would %s the worktree %s, which %s has claimed", deed, name, v.WhoHolds(others[0])).
			Detail("owner", guard.Holder(others[0].Claim)).
			Hint(problem.Run("leave it; to remove only what is finished", "cleanup"))
	}
	if d.Removes && !d.Guarded && slices.ContainsFunc(d.Tree.Claims, v.IsCallers) {
		return problem.New(problem.Refused, problem.Claimed, "This command would remove your claimed worktree %s, and whatever is unsaved in it", name).
			Hint(problem.RunOn("remove it safely", "release-and-cleanup", name))
	}
	return nil
}
