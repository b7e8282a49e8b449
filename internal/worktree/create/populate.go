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

// PopulateOptions adjust Populate.
type PopulateOptions struct {
	// Unread is set if the commit has unread code. Then no hook runs, and no ignored file is copied.
	Unread bool
}

// Populate checks out the files of a worktree that was just registered, runs git's hooks, and
// copies the included files. It runs outside the lock.
func Populate(ctx context.Context, w *workspace.Workspace, intent *journal.CreateIntent, opts PopulateOptions) error {
	g := w.Repo.In(intent.Path)
	if opts.Unread {
		g = g.WithoutHooks()
	}
	if err := checkOut(ctx, w, g); err != nil {
		return err
	}
	if opts.Unread {
		return context.Cause(ctx)
	}
	return afterCheckout(ctx, w, intent.Path, intent.Head)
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

// AfterCheckout runs the steps that follow a checkout, for a worktree whose files are already there. For
// unread code, it only records that the set-up was skipped.
func AfterCheckout(ctx context.Context, w *workspace.Workspace, path string) error {
	unread, err := lineage.CheckoutHasUnread(ctx, w, path)
	if err != nil {
		return err
	}
	if unread {
		return markSetUpSkipped(ctx, w, path)
	}
	head, err := w.Repo.In(path).ResolveCommit(ctx, "HEAD")
	if err != nil {
		return fmt.Errorf("read the HEAD of %s: %w", path, err)
	}
	return afterCheckout(ctx, w, path, head)
}

// afterCheckout copies git's generated hooks, runs the post-checkout hook, and copies the included files.
func afterCheckout(ctx context.Context, w *workspace.Workspace, path, head string) error {
	g, done := workspace.Interruptible(ctx, w.Repo.In(path))
	defer done()
	hooks, err := hooksToRun(ctx, w, path)
	if err != nil {
		return fmt.Errorf("find git's hooks: %w", err)
	}
	if err := copyHooks(ctx, w, hooks, path); err != nil {
		return fmt.Errorf("copy the hooks in %s: %w", hooks.Dir(), err)
	}
	output := w.Log.Output("post-checkout")
	if err := errors.Join(g.PostCheckout(ctx, hooks, head, output), output.Close()); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	copies, err := copyIncluded(ctx, w, path)
	if err != nil {
		return fmt.Errorf("copy the files that %s selects: %w", workspace.IncludeFile, err)
	}
	copies.report()
	return context.Cause(ctx)
}

// HasSetUp reports whether a new worktree may get more than its commit's files, from a hook or from
// .worktreeinclude.
func HasSetUp(ctx context.Context, w *workspace.Workspace) (bool, error) {
	hooks, err := w.Repo.Hooks(ctx)
	mayHaveOwnHooks := w.Repo.Bare && hooks.Dir() != filepath.Join(w.Repo.Common, "hooks")
	includes := disk.Exists(filepath.Join(w.Repo.Root, workspace.IncludeFile))
	return hasSetUpHooks(w) || includes || mayHaveOwnHooks || hooks.Has("post-checkout", "post-index-change"), err
}

// populate gives the new worktree its files, from a spare if one fits.
func (c *creation) populate(ctx context.Context, intent *journal.CreateIntent) error {
	if err := c.checkForUnread(ctx, intent); err != nil {
		return err
	}
	// Unread code gets no spare, because prepare may have put something made from secrets there.
	if !c.unread {
		taken, err := c.takeSpare(ctx, intent)
		if err != nil {
			return err
		}
		if taken {
			return afterCheckout(ctx, c.w, intent.Path, intent.Head)
		}
	}
	return Populate(ctx, c.w, intent, PopulateOptions{Unread: c.unread})
}
