package create

import (
	"context"
	"errors"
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

// SetUp runs the prepare hook and then the post_create hook. If either fails, both run again the next
// time someone asks for the worktree. For unread code, SetUp only warns.
func SetUp(ctx context.Context, w *workspace.Workspace, tree *view.Tree, site view.Site) error {
	unread, err := lineage.CheckoutHasUnread(ctx, w, site.Path)
	if err != nil {
		return err
	}
	if unread {
		warnOfUnread(w, site.Name)
		return nil
	}
	return runSetUpHooks(ctx, w, tree, site, hook.Prepare, hook.PostCreate)
}

// PrepareAgain runs the prepare hook in a worktree that was set up here, if some changes to its files touch the hook's
// inputs. It reports whether the hook has run.
func PrepareAgain(ctx context.Context, v *view.View, tree *view.Tree, changes []git.Change) (ran bool, err error) {
	w := v.Workspace
	command := w.Config.Commands.Prepare
	if command == "" || tree.Main || !tree.CreatedByUs() || tree.Record().SetUpSkipped || !w.Spares().NeedsPreparingAgain(ctx, tree.Path, command, changes) {
		return false, nil
	}
	if ran, err = hook.Run(ctx, w, hook.Prepare, v.SiteOf(tree)); err != nil {
		return false, errors.Join(err, markNeedsSetUp(w, tree))
	}
	return ran, nil
}

func runSetUpHooks(ctx context.Context, w *workspace.Workspace, tree *view.Tree, site view.Site, keys ...hook.Key) error {
	if !hasSetUpHooks(w) {
		return nil
	}
	again := problem.RunOn("set it up", "worktree", site.Name)
	if w.ExplicitOwner == "" { // Only an explicit owner may repeat the command.
		again.Args = []string{"--owner=" + w.Owner}
	}
	running, err := lease.Try(filepath.Join(tree.Admin, "activework-setup-turn"))
	if err != nil {
		return fmt.Errorf("start the set-up of %s: %w", site.Name, err)
	}
	if running == nil { // We may have been called by that command's hook, so waiting could hang.
		w.Log.Warn("another command is still setting " + site.Name + " up")
		return nil
	}
	defer running.Release()

	if err := markNeedsSetUp(w, tree); err != nil {
		return err
	}
	if err = runInOrder(ctx, w, site, keys); err == nil {
		return updateSetUpState(w, tree, func(stored *state.Worktree) { stored.NeedsSetUp = false })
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

// markNeedsSetUp records that a worktree needs its set-up. It is called before the hooks run, so that a
// crash cannot leave the worktree looking finished.
func markNeedsSetUp(w *workspace.Workspace, tree *view.Tree) error {
	if !hasSetUpHooks(w) {
		return nil
	}
	return updateSetUpState(w, tree, func(stored *state.Worktree) { stored.NeedsSetUp = true })
}

// updateSetUpState changes a worktree's record without taking the repository's lock.
func updateSetUpState(w *workspace.Workspace, tree *view.Tree, change func(*state.Worktree)) error {
	updated, err := w.State.UpdateWorktree(tree.Admin, change)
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
