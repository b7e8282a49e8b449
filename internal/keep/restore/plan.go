package restore

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// plan picks the place for a rescue, and checks that it is free.
func (r *restoration) plan(ctx context.Context, v *view.View, entry *rescue.Entry) (*journal.RestoreIntent, error) {
	intent := &journal.RestoreIntent{ID: entry.ID, Name: cmp.Or(r.As, entry.Name)}
	if entry.Kind == rescue.Worktree && r.As != "" {
		if err := r.w.CheckPlacement(); err != nil {
			return nil, err
		}
	}
	var obstacle error
	if entry.Kind == rescue.Files {
		intent.Path = r.restored.Path
		obstacle = foreignClaimOn(v, intent.Path)
	} else if entry.Branch != "" {
		intent.Branch = r.branchFor(entry.Manifest)
		tip, err := r.w.Repo.ResolveCommit(ctx, git.Heads+intent.Branch)
		if err != nil {
			return nil, err
		}
		if tip != "" && tip != entry.Tip {
			obstacle = branchMoved(intent.Branch)
		}
	}
	if obstacle == nil && entry.Kind == rescue.Worktree {
		r.placeWorktree(entry, intent)
		obstacle = checkPlace(v, intent.Name, intent.Path, intent.Branch)
	}
	if obstacle != nil {
		return nil, placeTaken(entry.Name, intent.Name, r.w.Rescues.NameOf(entry), obstacle)
	}
	return intent, nil
}

// placeTaken is the refusal to restore original under name. Key is the argument by which restore finds it.
func placeTaken(original, name, key string, obstacle error) error {
	return problem.New(problem.Refused, problem.Exists, "Cannot restore %s as %s: %v", original, name, obstacle).
		Hint(problem.RunOn("use another name", "restore", key, "--as", name+"-restored"))
}

func branchMoved(branch string) error {
	return fmt.Errorf("the branch %s is at another commit now", branch)
}

// foreignClaimOn returns an error if someone else has claimed the worktree at path. Loose files must not go there.
func foreignClaimOn(v *view.View, path string) error {
	if tree := v.TreeAt(path); tree != nil && len(tree.Claims) > 0 && v.NeedsForceToRelease(tree.Claims[0]) {
		return fmt.Errorf("%s has claimed that worktree", tree.Claims[0].Owner)
	}
	return nil
}

// branchFor returns the name that a branch comes back under.
func (r *restoration) branchFor(removed rescue.Manifest) string {
	if r.As != "" {
		return r.w.BranchFor(r.As)
	}
	return removed.Branch
}

// placeWorktree picks the old path, unless the name or the repository's place has changed.
func (r *restoration) placeWorktree(entry *rescue.Entry, intent *journal.RestoreIntent) {
	rel, wasInside := disk.Below(entry.Root, entry.Path)
	repositoryMoved := entry.Root != r.w.Repo.Root
	adminName := filepath.Base(entry.Admin)
	switch {
	case r.As != "":
		intent.Path = disk.Real(r.w.PathFor(r.As))
		adminName = filepath.Base(intent.Path)
	case wasInside:
		intent.Path = filepath.Join(r.w.Repo.Root, rel)
	case repositoryMoved && workspace.CheckName(entry.Name) == nil:
		intent.Path = disk.Real(r.w.PathFor(entry.Name))
	default:
		intent.Path = entry.Path
	}
	intent.Admin = r.w.Repo.UnusedAdminDir(adminName)
}

// checkPlace says why no worktree with this name, path and branch can be added, or is nil.
func checkPlace(v *view.View, name, path, branch string) error {
	if claimed := v.ClaimsWithID(name); len(claimed) > 0 && claimed[0].Tree != nil {
		return fmt.Errorf("that name is in use at %s", claimed[0].Tree.Path)
	}
	if err := v.CheckRoom(path); err != nil {
		return err
	}
	return v.CheckBranchFree(branch)
}
