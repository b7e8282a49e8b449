package txn

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/inspect"
)

// RollBack undoes a creation that this operation began with Register. If someone
// has saved work in the worktree meanwhile, it is rescued, and the user is told.
func RollBack(ctx context.Context, w *workspace.Workspace, entry *journal.Entry) error {
	defer entry.Leave()
	ctx = context.WithoutCancel(ctx)
	creation := entry.Intent.Create
	if err := Change(ctx, w, func(ctx context.Context, tx *Tx) error { return tx.undoCreate(ctx, creation) }); err != nil {
		return fmt.Errorf("roll back: %w", err)
	}
	if err := entry.Done(); err != nil || creation.IsScratch() {
		return err
	}
	if err := w.Rescues.Reap(ctx, rescue.ReapOptions{Wait: true, OnlyFindRescues: true}); err != nil {
		w.Log.Warn(err.Error())
	}
	announceAndMarkReported(w)
	ReapLater(ctx, w)
	return nil
}

// resumeCreate deals with a creation whose command died. It is undone, so that
// the call can be repeated, unless someone has started to use the worktree.
func (tx *Tx) resumeCreate(ctx context.Context, entry *journal.Entry) (outcome string, err error) {
	creation := entry.Intent.Create
	if !tx.usedSince(ctx, creation) {
		return "it was taken back", tx.undoCreate(ctx, creation)
	}
	return "the worktree stays", tx.keepCreated(creation)
}

// keepCreated finishes the recovery of a half-made worktree that someone has started to use.
func (tx *Tx) keepCreated(creation *journal.CreateIntent) error {
	newClaim, _, isClaim := claimfile.FromLock(creation.Lock)
	if !isClaim || !creation.HadClaim {
		return nil
	}
	// The worktree stays, so its claim replaces the earlier claim with that id after all.
	tree := tx.TreeAt(creation.Path)
	earlier := tx.ClaimsWithID(newClaim.ID)
	if len(earlier) > 0 {
		newClaim = newClaim.InPlaceOf(earlier[len(earlier)-1].Claim)
	}
	_, err := tx.PutClaim(newClaim, tree, earlier)
	return err
}

// usedSince reports whether someone has entered or changed a half-made worktree. An error counts as yes.
func (tx *Tx) usedSince(ctx context.Context, creation *journal.CreateIntent) bool {
	tree := tx.TreeAt(creation.Path)
	if tree == nil || creation.IsScratch() || !disk.Exists(filepath.Join(tree.Admin, "index")) {
		return false
	}
	facts := inspect.FactsAbout(ctx, tx.View, tree)
	entered := len(facts.Users) > 0 && creation.Temp == "" // Those in a reused husk were there before.
	changed := facts.Contents != nil && (facts.Contents.Dirty() || facts.Contents.Head != creation.Head)
	return facts.Err != nil || entered || changed
}

// undoCreate removes what the creation made, and nothing else.
func (tx *Tx) undoCreate(ctx context.Context, creation *journal.CreateIntent) error {
	tree := tx.TreeAt(creation.Path)
	if tree == nil || !tree.CreatedByUs() {
		tree = nil
		if err := tx.dropRegistration(creation); err != nil {
			return fmt.Errorf("unregister %s: %w", creation.Name, err)
		}
	}
	permit, err := inspect.Rollback(ctx, tx.View, creation, tree)
	if err != nil {
		return err
	}
	_, err = tx.RemoveOne(ctx, permit)
	return err
}

// dropRegistration clears what "git worktree add" had written when it was
// stopped. No file was checked out yet.
func (tx *Tx) dropRegistration(creation *journal.CreateIntent) error {
	registry := tx.w.Repo.Registry()
	ids, err := disk.List(registry)
	if err != nil {
		return err
	}
	for _, id := range ids {
		admin := filepath.Join(registry, id)
		if !begunBy(creation, admin) {
			continue
		}
		if err := tx.unlink(creation, admin); err != nil {
			return err
		}
		if err := disk.RemoveTree(admin); err != nil {
			return err
		}
		tx.DropTree(creation.Path)
		if creation.Temp == "" {
			_ = os.Remove(creation.Path) // Only if it is empty.
		}
	}
	if creation.Private {
		_ = os.Remove(creation.Path) // It was made before git was called.
	}
	if creation.Temp == "" {
		return nil
	}
	tx.DropTree(creation.Temp)
	return disk.RemoveTree(filepath.Dir(creation.Temp))
}

// begunBy reports whether a creation has started this admin directory. Such a directory has
// no index yet, and it either has the creation's lock or is still empty.
func begunBy(creation *journal.CreateIntent, admin string) bool {
	names, err := disk.List(admin)
	if err != nil || slices.Contains(names, "index") {
		return false
	}
	lock, _ := os.ReadFile(filepath.Join(admin, "locked"))
	if len(lock) > 0 {
		return string(lock) == creation.Lock+"\n"
	}
	return len(names) == 0 || slices.Equal(names, []string{"locked"})
}

// unlink takes back the .git file that points the folder to admin. A husk that was being reused becomes a husk again.
func (tx *Tx) unlink(creation *journal.CreateIntent, admin string) error {
	pointer := filepath.Join(creation.Path, ".git")
	info, err := os.Lstat(pointer)
	if disk.Absent(err) {
		return nil
	}
	if err != nil {
		return err
	}
	target, _ := git.ReadGitFile(creation.Path)
	halfWritten := info.Mode().IsRegular() && info.Size() == 0
	if !halfWritten && disk.Real(target) != admin {
		return nil
	}
	if creation.Temp != "" {
		return tx.w.Rescues.MarkHusk(creation.Path)
	}
	return disk.Remove(pointer)
}
