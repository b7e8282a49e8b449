package create

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
)

// Unclaimed describes a worktree that nobody claims, on an existing branch or a detached HEAD.
type Unclaimed struct {
	Name string
	// Branch is "" for a detached HEAD.
	Branch, Commit string
	// SlugSeed is the seed that the worktree had before it was removed. It is zero if that is not known.
	SlugSeed state.SlugSeed
	// BeforeCheckout is called once the worktree is registered, and before it has files.
	BeforeCheckout func(context.Context, *view.Tree) error
}

// Create makes the worktree and checks it out, or rolls back. The caller runs the post_create hook.
func (u Unclaimed) Create(ctx context.Context, w *workspace.Workspace) (*view.Tree, error) {
	intent := &journal.CreateIntent{
		Name: u.Name, Path: disk.Real(w.PathFor(u.Name)), Branch: u.Branch, Head: u.Commit, Base: cmp.Or(u.Branch, u.Name),
		Lock: "activework is restoring " + u.Name,
	}
	var tree *view.Tree
	var entry *journal.Entry
	err := txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) (err error) {
		if err := tx.CheckBranchFree(u.Branch); err != nil {
			return err
		}
		tree, entry, err = tx.Register(ctx, intent, state.Branch{})
		return err
	})
	if entry == nil {
		return nil, err
	}
	defer entry.Leave()
	if err == nil {
		err = u.fill(ctx, w, tree, intent)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("create %s: %w", u.Name, err), txn.RollBack(ctx, w, entry))
	}
	return tree, entry.Done()
}

func (u Unclaimed) fill(ctx context.Context, w *workspace.Workspace, tree *view.Tree, intent *journal.CreateIntent) error {
	if err := u.BeforeCheckout(ctx, tree); err != nil {
		return err
	}
	unread, err := lineage.HasUnread(ctx, w, u.Commit)
	if err != nil {
		return err
	}
	if err := Populate(ctx, w, intent, PopulateOptions{Unread: unread}); err != nil {
		return err
	}
	return txn.Change(ctx, w, func(_ context.Context, tx *txn.Tx) error {
		err := tx.UpdateRecord(tree, func(stored *state.Worktree) {
			stored.Scratch = false
			stored.SetUpSkipped = unread
		})
		if err != nil {
			return err
		}
		if err := tx.RestoreSlug(tree, u.SlugSeed); err != nil {
			return err
		}
		return tree.Unlock()
	})
}
