package create

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/hook"
)

// copyHooks gives a new worktree the hooks that a manager such as husky has
// generated. Those are ignored files at a relative core.hooksPath, so without
// them a commit in the worktree would run no hook, and say nothing.
func copyHooks(ctx context.Context, w *workspace.Workspace, hooks git.Hooks, path string) error {
	rel, inCheckout := disk.Below(w.Repo.Root, hooks.Dir())
	if w.Repo.Bare || !inCheckout || disk.Within(w.Repo.Common, hooks.Dir()) || rel == "." {
		return nil
	}
	own, err := w.Repo.In(path).Hooks(ctx)
	if err != nil || own.Dir() == hooks.Dir() {
		return err
	}
	generated, err := w.Repo.IgnoredBelow(ctx, filepath.ToSlash(rel))
	if err != nil {
		return err
	}
	c := &copier{w: w, to: path}
	for _, file := range generated {
		if err := c.copy(file); err != nil {
			return err
		}
	}
	if disk.Exists(hooks.Dir()) && !disk.Exists(own.Dir()) {
		w.Log.Warn(fmt.Sprintf("git runs no hooks in this worktree: core.hooksPath is %s, which is not committed", rel),
			problem.Shell("use the main checkout's", "git", "config", "core.hooksPath", hooks.Dir()))
	}
	return nil
}

// hooksToRun finds the hooks for a new worktree: the main checkout's, or if there is none, its own.
func hooksToRun(ctx context.Context, w *workspace.Workspace, path string) (git.Hooks, error) {
	if w.Repo.Bare {
		return w.Repo.In(path).Hooks(ctx)
	}
	return w.Repo.Hooks(ctx)
}

// SetUp runs the prepare hook and then the post_create hook. Until both have
// succeeded, both are owed, and run when the worktree is asked for again.
// For unread code it only warns.
func SetUp(ctx context.Context, w *workspace.Workspace, tree *view.Tree, site view.Site) error {
	unread, err := lineage.CheckoutHoldsUnread(ctx, w, site.Path)
	if err != nil {
		return err
	}
	if unread {
		warnOfUnread(w, site.Name)
		return nil
	}
	return runSetUpHooks(ctx, w, tree, site, hook.Prepare, hook.PostCreate)
}

func runSetUpHooks(ctx context.Context, w *workspace.Workspace, tree *view.Tree, site view.Site, keys ...hook.Key) error {
	if !hasSetUpHooks(w) {
		return nil
	}
	again := problem.RunOn("set it up", "worktree", site.Name)
	if w.ExplicitOwner == "" { // Only an explicit owner may repeat the command.
		again.Args = []string{"--owner=" + w.Owner}
	}
	turn, err := lease.Try(filepath.Join(tree.Admin, "activework-setup-turn"))
	if err != nil {
		return err
	}
	if turn == nil { // Waiting would hang a hook that has called us.
		w.Log.Warn("another command is still setting " + site.Name + " up")
		return nil
	}
	defer turn.Release()

	if err := oweSetUp(w, tree); err != nil {
		return err
	}
	if err = runInOrder(ctx, w, site, keys); err == nil {
		return noteNeedsSetUp(w, tree, false)
	}
	if failure := problem.From(err); failure.Code == problem.Untrusted {
		again.Label = "then " + again.Label
		w.Log.Warn("skipped: "+failure.Message, append(failure.Hints, again)...)
		return nil
	}
	if ctx.Err() == nil {
		w.Log.Info("The set-up of "+site.Name+" is not finished", again)
	}
	return err
}

func hasSetUpHooks(w *workspace.Workspace) bool {
	return w.Config.Commands.Prepare != "" || w.Config.Commands.PostCreate != ""
}

// oweSetUp marks a worktree before its hooks run, so that not even a crash leaves it looking finished.
func oweSetUp(w *workspace.Workspace, tree *view.Tree) error {
	if !hasSetUpHooks(w) {
		return nil
	}
	return noteNeedsSetUp(w, tree, true)
}

func noteNeedsSetUp(w *workspace.Workspace, tree *view.Tree, needed bool) error {
	updated, err := w.State.UpdateWorktree(tree.Admin, func(stored *state.Worktree) { stored.NeedsSetUp = needed })
	if disk.Absent(err) { // A hook has removed the worktree.
		return nil
	}
	if err != nil {
		return fmt.Errorf("record the state of the set-up: %w", err)
	}
	tree.SetRecord(updated)
	return nil
}

// runInOrder stops at the first hook that is not trusted or fails.
func runInOrder(ctx context.Context, w *workspace.Workspace, site view.Site, keys []hook.Key) error {
	for _, key := range keys {
		line, err := hook.Command(w, key, "")
		if err == nil && line != "" {
			err = hook.RunLine(ctx, w, key, line, site)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
