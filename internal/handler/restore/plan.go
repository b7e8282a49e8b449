package restore

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/journal"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/snapshot"
)

// plan picks the place for a rescue, and checks that it is free.
func (r *restoration) plan(ctx context.Context, snap *snapshot.Snapshot, entry *rescue.Entry) (*journal.RestoreIntent, error) {
	intent := &journal.RestoreIntent{ID: entry.ID, Name: cmp.Or(r.As, entry.Name)}
	var obstacle, err error
	if entry.Kind == rescue.Files {
		intent.Path = r.restored.Path
		obstacle = foreignClaimOn(snap, intent.Path)
	} else if obstacle, err = r.placeBranch(ctx, entry, intent); err != nil {
		return nil, err
	}
	if obstacle == nil && entry.Kind == rescue.Worktree {
		obstacle = r.placeWorktree(snap, entry, intent)
	}
	if obstacle != nil {
		return nil, problem.New(problem.Refused, problem.Exists, "Cannot restore %s as %s: %v", entry.Name, intent.Name, obstacle).
			Hint(problem.RunOn("use another name", "restore", r.w.Rescues.NameOf(entry), "--as", intent.Name+"-restored"))
	}
	return intent, nil
}

// foreignClaimOn keeps stray files out of someone else's worktree.
func foreignClaimOn(snap *snapshot.Snapshot, path string) error {
	if tree := snap.TreeAt(path); tree != nil && len(tree.Claims) > 0 && snap.Foreign(tree.Claims[0]) {
		return fmt.Errorf("%s has claimed that worktree", tree.Claims[0].Owner)
	}
	return nil
}

func (r *restoration) placeBranch(ctx context.Context, entry *rescue.Entry, intent *journal.RestoreIntent) (obstacle, err error) {
	if entry.Branch == "" {
		return nil, nil
	}
	intent.Branch = entry.Branch
	if r.As != "" {
		intent.Branch = r.w.BranchFor(r.As)
	}
	tip, err := r.w.Repo.Commit(ctx, git.Heads+intent.Branch)
	if tip != "" && tip != entry.Tip {
		return fmt.Errorf("the branch %s is at another commit now", intent.Branch), nil
	}
	return nil, err
}

func (r *restoration) placeWorktree(snap *snapshot.Snapshot, entry *rescue.Entry, intent *journal.RestoreIntent) (obstacle error) {
	intent.Path = entry.Path
	adminName := filepath.Base(entry.Admin)
	if rel, inside := disk.Below(entry.Root, entry.Path); inside {
		intent.Path = filepath.Join(r.w.Repo.Root, rel) // The repository may have moved.
	}
	if r.As != "" {
		intent.Path = disk.Real(r.w.PathFor(r.As))
		adminName = filepath.Base(intent.Path)
	}
	intent.Admin = r.w.Repo.FreeAdmin(adminName)
	if claimed := snap.ClaimsWithID(intent.Name); len(claimed) > 0 && claimed[0].Tree != nil {
		return fmt.Errorf("that name is in use at %s", claimed[0].Tree.Path)
	}
	if err := snap.CheckRoom(intent.Path); err != nil {
		return err
	}
	return snap.CheckBranchFree(intent.Branch)
}
