package operations

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/state"
)

// rollBack undoes this command's own creation, whose path nobody was given.
func (w *Workspace) rollBack(ctx context.Context, begun *state.Entry[intent]) error {
	defer begun.Leave()
	ctx = context.WithoutCancel(ctx)
	if err := w.change(ctx, func(tx *tx) error { return tx.undoCreation(ctx, begun.Intent.Create, true) }); err != nil {
		return fmt.Errorf("roll back: %w", err)
	}
	return begun.Done()
}

// resumeCreation deals with a creation whose command died. It is undone, so
// that the call can be repeated, unless someone has started to use the worktree.
func (tx *tx) resumeCreation(ctx context.Context, c *creation) error {
	t := tx.byPath[c.Path]
	if t == nil || c.Branch == "" || !disk.Exists(filepath.Join(t.Admin, "index")) {
		return tx.undoCreation(ctx, c, c.Branch == "")
	}
	r := &removal{tree: t}
	tx.inspect(ctx, r)
	tx.scan(ctx, []*removal{r})
	entered := len(r.users) > 0 && c.Temp == "" // Those in a reused husk were there before.
	if found := r.contents; r.err == nil && !entered && (found == nil || !found.Dirty() && found.Head == c.Head) {
		return tx.undoCreation(ctx, c, false)
	}
	return nil
}

// undoCreation removes what the creation made, and nothing else. With
// untouched set, the files are known to be nobody's work.
func (tx *tx) undoCreation(ctx context.Context, c *creation, untouched bool) error {
	d := &departure{
		Manifest: tx.manifest(c.Name, "an unfinished creation"), DeleteBranch: c.NewBranch, Forget: true,
	}
	d.Kind, d.Branch, d.Tip, d.Head, d.Partial, d.Detached = rescue.Branch, c.Branch, c.Head, c.Head, true, c.Branch == ""
	if c.Claim != "" && !c.HadClaim {
		d.Claims = []string{c.Claim}
	}
	t := tx.byPath[c.Path]
	if t != nil && !t.record().Created.IsZero() {
		r := &removal{tree: t, lift: guard.Overrides{Claim: true, InUse: true, Work: true}, own: true}
		tx.scan(ctx, []*removal{r})
		if link, _ := t.Link(); link == git.Missing {
			d.Missing = true
		}
		if err := problem.Join(tx.decide(r, "").Keep); err != nil {
			return err
		}
		d.Kind, d.Path, d.Admin, d.standing = rescue.Worktree, t.Path, t.Admin, occupancy.Standing(t.Path, r.users)
		d.SafeToDelete = untouched && (len(r.users) == 0 || c.Branch == "")
	} else if err := tx.dropRegistration(c); err != nil {
		return err
	}
	var outcome Outcome
	return errors.Join(tx.depart(ctx, []*departure{d}, &outcome), outcome.Err())
}

// dropRegistration clears what "git worktree add" had written when it was
// stopped. No file was checked out yet.
func (tx *tx) dropRegistration(c *creation) error {
	registry := tx.w.repo.Registry()
	ids, err := disk.List(registry)
	if err != nil {
		return err
	}
	for _, id := range ids {
		admin := filepath.Join(registry, id)
		names, _ := disk.List(admin)
		lock, _ := os.ReadFile(filepath.Join(admin, "locked"))
		barelyBegun := len(lock) == 0 && len(slices.DeleteFunc(names, func(name string) bool { return name == "locked" })) == 0
		if string(lock) != c.Lock+"\n" && !barelyBegun || disk.Exists(filepath.Join(admin, "index")) {
			continue
		}
		if pointer, err := os.ReadFile(filepath.Join(c.Path, ".git")); err == nil {
			if target, _ := git.ReadGitFile(c.Path); len(pointer) == 0 || disk.Real(target) == admin {
				err = tx.unlink(c)
			}
			if err != nil {
				return err
			}
		}
		if err := disk.RemoveTree(admin); err != nil {
			return err
		}
		if tx.dropTree(c.Path); c.Temp == "" {
			_ = os.Remove(c.Path) // Only if it is empty.
		}
	}
	if c.Temp == "" {
		return nil
	}
	tx.dropTree(c.Temp)
	return disk.RemoveTree(filepath.Dir(c.Temp))
}

// unlink gives the folder back the state that it had before the creation.
func (tx *tx) unlink(c *creation) error {
	if c.Temp != "" {
		return tx.w.vault.MarkHusk(c.Path)
	}
	return disk.Remove(filepath.Join(c.Path, ".git"))
}
