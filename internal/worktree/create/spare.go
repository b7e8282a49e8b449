package create

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/hook"
	"github.com/activework/activework/internal/worktree/spare"
)

// takeSpare moves the files of a spare into the new worktree. It reports false if no spare fits.
func (c *creation) takeSpare(ctx context.Context, intent *journal.CreateIntent) (bool, error) {
	w := c.w
	if w.Config.Spares == 0 {
		return false, nil
	}
	admin := c.created.Tree.Admin
	recipe, err := SpareRecipe(ctx, w, SpareTarget{GitDir: admin, Commit: intent.Head})
	if err != nil {
		w.Log.Warn("no spare was used: " + err.Error())
		return false, nil //nolint:nilerr // A fresh checkout does as well.
	}
	pool := w.Spares()
	taken, err := pool.Take(ctx, spare.Destination{Admin: admin, Path: intent.Path, Commit: intent.Head, Recipe: recipe})
	if err != nil {
		return false, err
	}
	if failure := pool.LastFailure(); failure.Message != "" {
		w.Log.Warn(failure.Message)
	}
	if !taken {
		return false, nil
	}
	c.tookPrepared = recipe.Prepare != ""
	w.Log.Info("Took a spare")
	w.Step("checked out")
	return true, nil
}

// SpareTarget describes the checkout that a spare would replace.
type SpareTarget struct {
	// GitDir has the checkout's settings.
	GitDir string
	Commit string
	// TrustedPrepare is a prepare command that the caller already knows to be trusted, or "".
	TrustedPrepare string
}

// SpareRecipe says how a spare must have been made, if it is to replace a fresh checkout.
func SpareRecipe(ctx context.Context, w *workspace.Workspace, wanted SpareTarget) (spare.Recipe, error) {
	rules, err := w.Repo.CheckoutRules(ctx, wanted.GitDir)
	if err != nil {
		return spare.Recipe{}, fmt.Errorf("read git's checkout settings: %w", err)
	}
	recipe := spare.Recipe{Rules: rules, User: os.Getuid()}
	line := trustedPrepare(w, wanted.TrustedPrepare)
	if line == "" || w.Spares().KnownUnmovable(ctx, line, wanted.Commit) {
		return recipe, nil
	}
	if mustWait, err := hookMayAddSubmodules(ctx, w); mustWait || err != nil {
		return recipe, err
	}
	recipe.Prepare = line
	recipe.Included, err = digestOfIncluded(ctx, w)
	return recipe, err
}

// trustedPrepare returns the prepare command, or "" if there is none that may run.
func trustedPrepare(w *workspace.Workspace, trusted string) string {
	if trusted == w.Config.Commands.Prepare {
		return trusted
	}
	line, _ := hook.Command(w, hook.Prepare, "") // If the command is not trusted, the worktree's set-up warns about it.
	return line
}

// hookMayAddSubmodules reports whether prepare may depend on submodules that a
// post-checkout hook checks out. That hook runs only in a real worktree.
func hookMayAddSubmodules(ctx context.Context, w *workspace.Workspace) (bool, error) {
	if !disk.Exists(filepath.Join(w.Repo.Root, ".gitmodules")) {
		return false, nil
	}
	hooks, err := w.Repo.Hooks(ctx)
	return hooks.Has("post-checkout"), err
}

// refillSparesInBackground starts a background process that brings the pool to the configured size.
func refillSparesInBackground(ctx context.Context, w *workspace.Workspace) {
	existing, _ := disk.List(w.Spares().Dir())
	if w.StartFiller == nil || ctx.Err() != nil || w.Config.Spares == 0 && len(existing) == 0 {
		return
	}
	if err := w.StartFiller(w.Repo.Root, trustedPrepare(w, "")); err != nil {
		w.Log.Warn("no new spare is being made: " + err.Error())
	}
}
