package create

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// copyHooks gives a new worktree the hooks that a manager such as husky has generated. They are
// ignored files at a relative core.hooksPath, so a checkout lacks them. Without the copy, a commit in
// the worktree would silently run no hook.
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

// hooksToRun returns the main checkout's git hooks. In a bare repository it returns the new worktree's hooks.
func hooksToRun(ctx context.Context, w *workspace.Workspace, path string) (git.Hooks, error) {
	if w.Repo.Bare {
		return w.Repo.In(path).Hooks(ctx)
	}
	return w.Repo.Hooks(ctx)
}
