package create

import (
	"context"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/hook"
	"github.com/activework/activework/internal/worktree/spare"
)

// populateFromSpare is Populate with the files of a spare, if one will do.
func (c *creation) populateFromSpare(ctx context.Context, intent *journal.CreateIntent) error {
	w := c.w
	if w.Config.Spares == 0 {
		return Populate(ctx, w, intent)
	}
	admin := c.created.Tree.Admin
	recipe, err := SpareRecipe(ctx, w, SpareFor{GitDir: admin, Commit: intent.Head})
	if err != nil {
		w.Log.Warn("no spare was used: " + err.Error())
		return Populate(ctx, w, intent)
	}
	pool := w.Spares()
	taken, err := pool.Take(ctx, spare.Destination{Admin: admin, Path: intent.Path, Commit: intent.Head, Recipe: recipe})
	if err != nil {
		return err
	}
	if trouble := pool.Trouble(); trouble.Message != "" {
		w.Log.Warn(trouble.Message)
	}
	if !taken {
		return Populate(ctx, w, intent)
	}
	c.tookPrepared = recipe.Prepare != ""
	w.Log.Info("Took a spare")
	w.Step("checked out")
	return furnish(ctx, w, intent.Path, intent.Head)
}

// SpareFor is the checkout that a spare is wanted for.
type SpareFor struct {
	// GitDir has the checkout's settings.
	GitDir string
	Commit string
	// Trusted is a prepare command that the caller has found trusted already, or "".
	Trusted string
}

// SpareRecipe says how a spare must have been made to stand in for a fresh checkout.
func SpareRecipe(ctx context.Context, w *workspace.Workspace, wanted SpareFor) (spare.Recipe, error) {
	rules, err := w.Repo.CheckoutRules(ctx, wanted.GitDir)
	if err != nil {
		return spare.Recipe{}, err
	}
	recipe := spare.Recipe{Rules: rules, User: os.Getuid()}
	line := trustedPrepare(w, wanted.Trusted)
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
	line, _ := hook.Command(w, hook.Prepare, "") // The set-up of the worktree warns of one that is not trusted.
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

// replenishSpares has another process bring the pool to the configured size.
func replenishSpares(ctx context.Context, w *workspace.Workspace) {
	existing, _ := disk.List(w.Spares().Dir())
	if w.StartFiller == nil || ctx.Err() != nil || w.Config.Spares == 0 && len(existing) == 0 {
		return
	}
	if err := w.StartFiller(w.Repo.Root, trustedPrepare(w, "")); err != nil {
		w.Log.Warn("no new spare is being made: " + err.Error())
	}
}
