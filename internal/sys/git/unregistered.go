package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
)

// The files in a checkout's own git directory that "git worktree add" passes on to a new one.
const (
	sparsePatterns = "info/sparse-checkout"
	worktreeConfig = "config.worktree"
)

// AddUnregistered is like Register, but puts the admin directory outside the registry.
// Git works in the folder as in any detached worktree, but "git worktree list" does not show it.
func (r *Repo) AddUnregistered(ctx context.Context, admin, path, commit string) error {
	if err := r.ResetRefStorage(admin, commit); err != nil {
		return err
	}
	if err := r.WriteCommonDir(admin, admin); err != nil {
		return err
	}
	if err := r.inheritSettings(ctx, admin); err != nil {
		return fmt.Errorf("copy the main checkout's settings: %w", err)
	}
	if err := r.CopyCryptKeys(admin); err != nil {
		return fmt.Errorf("copy git-crypt's keys: %w", err)
	}
	if err := writeFiles(path, []file{{".git", "gitdir: " + admin + "\n"}}); err != nil {
		return err
	}
	if !r.usesReftable() {
		return nil
	}
	return r.InGitDir(admin).WithoutHooks().write(ctx, "update-ref", "--no-deref", "HEAD", commit)
}

func (r *Repo) inheritSettings(ctx context.Context, admin string) error {
	for _, name := range []string{sparsePatterns, worktreeConfig} {
		content, err := os.ReadFile(filepath.Join(r.Common, name))
		if disk.Absent(err) {
			continue
		}
		if err != nil {
			return err
		}
		if err := writeFiles(admin, []file{{name, string(content)}}); err != nil {
			return err
		}
	}
	config := filepath.Join(admin, worktreeConfig)
	if !disk.Exists(config) {
		return nil
	}
	mainOnly, err := r.config(ctx, "--file", config, "--get-regexp", `^core\.(bare|worktree)$`)
	if err != nil {
		return err
	}
	for _, setting := range mainOnly {
		if err := r.write(ctx, "config", "--file", config, "--unset-all", setting.Key); err != nil {
			return err
		}
	}
	return nil
}
