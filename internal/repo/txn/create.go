package txn

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Register records the intent, makes the branch and adds the worktree to git's
// registry, with no files yet. If it returns an entry, even with an error, the
// caller must call the entry's Done, or RollBack. Record is for a new branch, and need not repeat the intent.
func (tx *Tx) Register(ctx context.Context, creation *journal.CreateIntent, record state.Branch) (*view.Tree, *journal.Entry, error) {
	w := tx.w
	if err := tx.makeRoom(ctx, creation.Path); err != nil {
		return nil, nil, err
	}
	if rescue.IsHusk(creation.Path) { // Git refuses a folder that is not empty.
		creation.Temp = filepath.Join(filepath.Dir(creation.Path), ".aw-new-"+w.ID, filepath.Base(creation.Path))
	}
	if err := tx.exclude(ctx, creation.Name, creation.Path); err != nil {
		return nil, nil, err
	}
	entry, err := tx.recordIntent(journal.Intent{Kind: journal.Create, Create: creation})
	if err != nil {
		return nil, nil, err
	}
	if creation.NewBranch {
		if err := tx.createBranch(ctx, creation, record); err != nil {
			return nil, entry, err
		}
	}
	tree, err := tx.addWorktree(ctx, creation)
	return tree, entry, err
}

// makeRoom checks that a worktree can go at path. If a husk is there, any files in it
// are rescued. The folder itself stays, for the processes that stand in it.
func (tx *Tx) makeRoom(ctx context.Context, path string) error {
	if err := tx.CheckRoom(path); err != nil {
		return err
	}
	if rescue.IsHusk(path) {
		return tx.emptyHusk(ctx, path)
	}
	return nil
}

// exclude hides a worktree from git status in the main checkout, if the worktree is at its usual path.
func (tx *Tx) exclude(ctx context.Context, name, path string) error {
	if disk.Real(tx.w.PathFor(name)) != path {
		return nil
	}
	repo, excluded := tx.w.Repo, tx.w.PathToExclude(name)
	if repo.Excluded(excluded) {
		return nil
	}
	tracked, err := repo.Index(ctx, excluded)
	if err != nil {
		return fmt.Errorf("look for tracked files in %s: %w", excluded, err)
	}
	if len(tracked) > 0 { // The folder is the project's too, and its new files must show.
		excluded = tx.w.PathFor(name)
	}
	if err := repo.Exclude(excluded); err != nil {
		return fmt.Errorf("keep %s out of git status: %w", name, err)
	}
	return nil
}

func (tx *Tx) createBranch(ctx context.Context, creation *journal.CreateIntent, record state.Branch) error {
	reason := "branch: Created from " + creation.Base
	if err := tx.w.Repo.UpdateRefs(ctx, reason, git.RefUpdate{Name: git.Heads + creation.Branch, New: creation.Head}); err != nil {
		creation.NewBranch = false // Whatever has that name is not ours to roll back.
		return err
	}
	tx.w.Step("branch made")
	record.Created = true
	record.Base = creation.Base
	record.Task = creation.Task
	if creation.Remote == "" {
		record.Fork = creation.Head
		return attachRecord(ctx, tx.w, creation.Branch, record)
	}
	upstream := git.Heads + creation.Branch
	if record.Review.Number != 0 {
		upstream = creation.Base
	}
	tracking := git.Settings{{Key: "remote", Value: creation.Remote}, {Key: "merge", Value: upstream}}
	if err := tx.w.Repo.SetBranchConfig(ctx, creation.Branch, tracking); err != nil {
		return err
	}
	return attachRecord(ctx, tx.w, creation.Branch, record)
}

func (tx *Tx) addWorktree(ctx context.Context, creation *journal.CreateIntent) (*view.Tree, error) {
	at := cmp.Or(creation.Temp, creation.Path)
	add := git.AddOptions{Path: at, Branch: creation.Branch, Commit: creation.Head, LockReason: creation.Lock}
	if err := disk.MkdirAll(filepath.Dir(at), 0o777); err != nil {
		return nil, fmt.Errorf("create the folder for worktrees: %w", err)
	}
	if creation.Private {
		if err := os.Mkdir(at, 0o700); err != nil {
			return nil, fmt.Errorf("create the worktree's folder: %w", err)
		}
	}
	if err := tx.w.Repo.Register(ctx, add); err != nil {
		return nil, err
	}
	tx.w.Step("registered")
	admin, err := git.ReadGitFile(at)
	if err != nil {
		return nil, fmt.Errorf("find the new worktree's git directory: %w", err)
	}
	admin = disk.Real(admin)
	disk.Share(admin)
	if err := tx.w.Repo.CopyCryptKeys(admin); err != nil {
		return nil, fmt.Errorf("copy git-crypt's keys: %w", err)
	}
	if creation.Temp != "" {
		if err := tx.moveIntoHusk(ctx, admin, creation); err != nil {
			return nil, err
		}
		tx.w.Step("husk reused")
	}
	tx.forgetHusk(creation.Path)
	tree := tx.AddTree(git.Worktree{Admin: admin, Path: creation.Path, Branch: creation.Branch, Locked: true, LockReason: creation.Lock})
	port, err := tx.portFor(tree)
	if err != nil {
		return nil, err
	}
	return tree, tx.UpdateRecord(tree, func(stored *state.Worktree) {
		*stored = state.Worktree{Name: creation.Name, Created: time.Now().UTC(), Port: port, Task: creation.Task, Scratch: creation.IsScratch()}
	})
}

func (tx *Tx) moveIntoHusk(ctx context.Context, admin string, creation *journal.CreateIntent) error {
	if err := tx.w.Repo.Relink(ctx, admin, admin, creation.Path); err != nil {
		return fmt.Errorf("reuse the folder %s: %w", creation.Path, err)
	}
	return disk.RemoveTree(filepath.Dir(creation.Temp))
}
