package undo

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/inspect"
)

func (u *undoing) checkOwner(v *view.View, tree *view.Tree) error {
	if tree.Main && u.w.IsAgent && !u.Force {
		for _, own := range v.Trees {
			if slices.ContainsFunc(own.Claims, v.CallerMayUse) {
				return problem.New(problem.Refused, problem.Locked, "That would undo the main checkout, and you have a worktree").
					Hint(problem.RunOn("undo yours", "undo", v.NameOf(own)))
			}
		}
	}
	others := view.Select(tree.Claims, v.BlocksCaller)
	if len(others) == 0 || u.Force {
		return nil
	}
	return v.RefuseClaimed(u.checkout.Name, others[0]).Hint(u.forceHint("undo anyway"))
}

func (u *undoing) forceHint(label string) problem.Hint {
	return problem.Again(label, "undo", u.checkout.Name, "--force")
}

// check refuses a plan that would move a protected branch, or overwrite unsaved files.
func (u *undoing) check(ctx context.Context, v *view.View, tree *view.Tree) (txn.Clearance, error) {
	branches, err := trunk.List(ctx, u.w)
	if err != nil {
		return txn.Clearance{}, err
	}
	clearance := txn.Clearance{Shared: branches.TrunkTips()}
	if err := u.checkBranch(v, branches, tree); err != nil {
		return clearance, err
	}
	if err := u.checkReplacedFolders(); err != nil || len(u.plan.Obstacles) == 0 {
		return clearance, err
	}
	if clearance.Obstacles, err = inspect.CheckObstacles(ctx, v, tree, u.plan.Obstacles, "undo --force"); err != nil || u.Force {
		return clearance, err
	}
	return clearance, problem.New(problem.Refused, problem.LocalChanges, "Going back would overwrite what no checkpoint holds: %s", text.FirstFew(u.plan.Obstacles)).
		Detail(problem.PathLabel, tree.Path).
		Hint(u.forceHint("move that away, or rescue it and undo"))
}

func (u *undoing) checkBranch(v *view.View, branches *trunk.Branches, tree *view.Tree) error {
	to := u.plan.To
	if to.Branch == "" || len(u.paths) > 0 {
		return nil
	}
	users, err := v.BranchUsers()
	if err != nil {
		return err
	}
	if path, used := users[to.Branch]; used && path != tree.Path {
		return problem.New(problem.Refused, problem.CheckedOut, "The checkpoint is on the branch %s, which is checked out in %s now", to.Branch, path).
			Hint(problem.Shell("free it", "git", "-C", path, "switch", "--detach"), u.onlyFilesHint(), u.listHint())
	}
	if branches.Tip(to.Branch) == to.Tip || !branches.Protected(to.Branch) {
		return nil
	}
	refusal := problem.New(problem.Refused, problem.Locked, "Going back would move %s, which undo never does to trunk or a protected branch", to.Branch).
		Detail("now", cmp.Or(text.ShortID(branches.Tip(to.Branch)), "no commits")).
		Detail("then", cmp.Or(text.ShortID(to.Tip), "no commits"))
	const label = "move it yourself, then undo"
	switch {
	case to.Tip == "":
	case tree.Branch == to.Branch:
		refusal.Hint(problem.Shell(label, "git", "-C", tree.Path, "reset", "--soft", to.Tip))
	default:
		refusal.Hint(problem.Shell(label, "git", "branch", "--force", to.Branch, to.Tip))
	}
	return refusal.Hint(u.onlyFilesHint(), u.listHint())
}

func (u *undoing) onlyFilesHint() problem.Hint {
	return HintToGoTo("or take back only the files", u.checkout.Name, u.target.ShortID(), u.tree.Path)
}

// findUse finds the folders of the checkout that processes stand in, and the files that they have open for writing.
func (u *undoing) findUse(ctx context.Context) (checkpoint.Use, error) {
	path := u.tree.Path
	users, err := occupancy.Scan(ctx, []string{path})
	if err != nil {
		return checkpoint.Use{}, err
	}
	return checkpoint.Use{
		Occupied: append(occupancy.WorkingDirs(path, users[path]), u.w.Dir),
		Writing:  occupancy.FilesBeingWritten(path, users[path]),
	}, nil
}

// checkReplacedFolders refuses a plan that would put a file in place of a folder that a process stands in.
func (u *undoing) checkReplacedFolders() error {
	for _, folder := range u.plan.Replaced {
		if slices.ContainsFunc(u.use.Occupied, func(dir string) bool { return disk.Within(folder, dir) }) {
			return problem.New(problem.Refused, problem.InUse, "Going back would put a file in place of %s, which a process stands in - leave that folder first", folder)
		}
	}
	return nil
}
