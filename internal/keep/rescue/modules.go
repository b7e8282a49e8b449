package rescue

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/contents"
)

// RepointModules reconnects a worktree's submodules with their repositories
// after the worktree or its admin directory has moved.
func RepointModules(ctx context.Context, repo *git.Repo, from, to Place) error {
	if modules, err := contents.Modules(filepath.Join(to.Admin, "modules")); err != nil || len(modules) == 0 {
		return err
	}
	return filepath.WalkDir(to.Path, func(path string, entry fs.DirEntry, err error) error {
		dir := filepath.Dir(path)
		if err != nil || entry.Name() != ".git" || dir == to.Path || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // An unreadable folder holds no submodule that git could use.
		}
		rel, _ := disk.Below(to.Path, dir)
		target, _ := git.GitFileTarget(dir)
		module, ours := disk.Below(from.Admin, disk.Abs(filepath.Join(from.Path, rel), target))
		if !ours {
			return nil
		}
		gitDir := filepath.Join(to.Admin, module)
		toFiles, errFiles := filepath.Rel(gitDir, dir)
		toRepo, errRepo := filepath.Rel(dir, gitDir)
		if err := errors.Join(errFiles, errRepo); err != nil {
			return err
		}
		if err := repo.SetWorkTree(ctx, filepath.Join(gitDir, "config"), toFiles); err != nil {
			return err
		}
		return git.WriteGitFile(dir, toRepo)
	})
}
