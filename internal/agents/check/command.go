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
	// Removes is set if the command would remove the whole worktree, and not only files in it.
	Removes bool
	// Guarded is set if the command is one of activework's, which save the work first.
	Guarded bool
}

// Effects lists what a shell command would destroy. v is nil if the worktrees could not be read.
func Effects(v *view.View, command, dir, home string) []cmdscan.Effect {
	find := func(dir, name string) string {
		if v == nil {
			return ""
		}
		if tree := findAsWeDo(v, dir, name); tree != nil {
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
		path = disk.RealEntry(effect.Path)
		return append(removalsBelow(v, path), Danger{Tree: v.CheckoutContaining(path)})
	case cmdscan.Sweep, cmdscan.SweepIgnored:
		return sweptBelow(v, path, effect.Kind)
	case cmdscan.Unregister:
		return []Danger{{Tree: findAsGitDoes(v, path, effect.Name), Removes: true}}
	case cmdscan.Force:
		return []Danger{{Tree: findAsWeDo(v, path, effect.Name), Removes: true, Guarded: true}}
	case cmdscan.Rewind:
		return []Danger{{Tree: findAsWeDo(v, path, effect.Name), Guarded: true}}
	}
	return []Danger{{Tree: v.CheckoutContaining(path)}}
}

// removalsBelow lists the worktrees that would lose their folder, or their link to git, if a path were deleted.
func removalsBelow(v *view.View, path string) []Danger {
	var dangers []Danger
	for _, tree := range v.Trees {
		if disk.Within(path, filepath.Join(tree.Path, ".git")) || disk.Within(path, tree.Admin) {
			dangers = append(dangers, Danger{Tree: tree, Removes: true})
		}
	}
	return dangers
}

// sweptBelow lists the worktrees that git clean deletes. Git ignores the worktrees
// that we make, so those are deleted only together with ignored files.
func sweptBelow(v *view.View, path string, kind cmdscan.Kind) []Danger {
	withIgnored := kind == cmdscan.SweepIgnored
	var dangers []Danger
	for _, tree := range v.Trees {
		if tree.Path != path && disk.Within(path, tree.Path) && (withIgnored || !tree.CreatedByUs()) {
			dangers = append(dangers, Danger{Tree: tree, Removes: true})
		}
	}
	return dangers
}

// findAsGitDoes returns the worktree that a name means to "git worktree". Git first matches
// the name against the end of each worktree's path, and then reads the name as a path.
func findAsGitDoes(v *view.View, dir, name string) *view.Tree {
	ending := view.Select(v.Trees, func(tree *view.Tree) bool { return strings.HasSuffix(tree.Path, "/"+name) })
	if len(ending) == 1 && v.CheckoutContaining(dir) != nil {
		return ending[0]
	}
	return v.TreeAt(disk.Destination(disk.AbsUncleaned(dir, name)))
}

// findAsWeDo returns the worktree that a name means to our own commands.
func findAsWeDo(v *view.View, dir, name string) *view.Tree {
	if name == "" {
		return v.TreeContaining(dir)
	}
	if target, _ := v.FindByName(name, ""); target.Tree != nil {
		return target.Tree
	}
	return v.TreeAt(disk.Destination(disk.AbsUncleaned(dir, name)))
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
	action := "destroy work in"
	if d.Removes {
		action = "remove"
	}
	if others := v.OthersClaims(d.Tree); len(others) > 0 {
		return problem.New(problem.Refused, problem.Claimed, "This command would %s the worktree %s, which %s has claimed", action, name, v.WhoHolds(others[0])).
			Detail("owner", guard.Holder(others[0].Claim)).
			Hint(problem.Run("leave it; to remove only what is finished", "cleanup"))
	}
	if d.Removes && !d.Guarded && slices.ContainsFunc(d.Tree.Claims, v.CallerMayUse) {
		return problem.New(problem.Refused, problem.Claimed, "This command would remove your claimed worktree %s, and whatever is unsaved in it", name).
			Hint(problem.RunOn("remove it safely", "release-and-cleanup", name))
	}
	return nil
}
