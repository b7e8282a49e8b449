package create

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Populate checks out the files of a worktree that was just registered, runs git's hooks, and
// copies the included files. It runs outside the lock. The commit must hold no unread code.
func Populate(ctx context.Context, w *workspace.Workspace, intent *journal.CreateIntent) error {
	if err := checkOut(ctx, w, w.Repo.In(intent.Path)); err != nil {
		return err
	}
	return furnish(ctx, w, intent.Path, intent.Head)
}

// PopulateUnread is Populate for unread code: it runs no hook, and copies nothing.
func PopulateUnread(ctx context.Context, w *workspace.Workspace, intent *journal.CreateIntent) error {
	if err := checkOut(ctx, w, w.Repo.In(intent.Path).WithoutHooks()); err != nil {
		return err
	}
	return context.Cause(ctx)
}

func checkOut(ctx context.Context, w *workspace.Workspace, g git.Git) error {
	w.Step("claimed")
	g, done := workspace.Interruptible(ctx, g)
	defer done()
	if err := g.Populate(ctx); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	w.Step("checked out")
	return nil
}

// Furnish does for a folder that was checked out again what follows the checkout of a new worktree.
func Furnish(ctx context.Context, w *workspace.Workspace, path string) error {
	unread, err := lineage.CheckoutHoldsUnread(ctx, w, path)
	if err != nil {
		return err
	}
	if unread {
		return recordSetUpSkipped(ctx, w, path, true)
	}
	head, err := w.Repo.In(path).Commit(ctx, "HEAD")
	if err != nil {
		return err
	}
	return furnish(ctx, w, path, head)
}

func furnish(ctx context.Context, w *workspace.Workspace, path, head string) error {
	g, done := workspace.Interruptible(ctx, w.Repo.In(path))
	defer done()
	hooks, err := hooksToRun(ctx, w, path)
	if err != nil {
		return err
	}
	if err := copyHooks(ctx, w, hooks, path); err != nil {
		return fmt.Errorf("copy the hooks in %s: %w", hooks.Dir(), err)
	}
	output := w.Log.Output("post-checkout")
	if err := errors.Join(g.PostCheckout(ctx, hooks, head, output), output.Close()); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	if err := copyIncluded(ctx, w, path); err != nil {
		return fmt.Errorf("copy the files that %s selects: %w", workspace.IncludeFile, err)
	}
	return context.Cause(ctx)
}

// HasSetUp reports whether a hook or a copy may put something into a new worktree besides its commit's files.
func HasSetUp(ctx context.Context, w *workspace.Workspace) (bool, error) {
	hooks, err := w.Repo.Hooks(ctx)
	mayHaveOwnHooks := w.Repo.Bare && hooks.Dir() != filepath.Join(w.Repo.Common, "hooks")
	includes := disk.Exists(filepath.Join(w.Repo.Root, workspace.IncludeFile))
	return hasSetUpHooks(w) || includes || mayHaveOwnHooks || hooks.Has("post-checkout", "post-index-change"), err
}
