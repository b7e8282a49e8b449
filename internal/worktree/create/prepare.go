package create

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/hook"
	"github.com/activework/activework/internal/worktree/spare"
)

// PrepareSpare runs a spare's prepare command. The files that .worktreeinclude selects, such as
// .npmrc, are copied in for the command and deleted afterwards. Each worktree gets fresh copies of
// them.
func PrepareSpare(ctx context.Context, w *workspace.Workspace, s *spare.Spare) error {
	copies, err := copyIncluded(ctx, w, s.Path())
	if err != nil {
		return fmt.Errorf("copy the files that %s selects: %w", workspace.IncludeFile, err)
	}
	site := view.Site{Path: s.Path(), Root: w.Repo.Root, Marks: []string{s.Mark()}}
	if err := hook.RunLine(ctx, w, hook.Prepare, s.Recipe.Prepare, site); err != nil {
		return err
	}
	for _, rel := range copies.copied {
		if !copies.isUnchanged(rel) {
			return &spare.Unmovable{What: "changes " + rel + ", which " + workspace.IncludeFile + " selects"}
		}
		if err := disk.RemoveTree(filepath.Join(s.Path(), rel)); err != nil {
			return fmt.Errorf("delete the copy of %s from a spare: %w", rel, err)
		}
	}
	return nil
}

// isUnchanged reports whether a copied path has not changed since it was copied.
func (c *copier) isUnchanged(rel string) bool {
	from := filepath.Join(c.w.Repo.Root, rel)
	to := filepath.Join(c.to, rel)
	if target, outside := c.targetOutside(from); outside {
		written, err := os.Readlink(to)
		return err == nil && written == target
	}
	if info, err := os.Lstat(from); err == nil && info.IsDir() {
		return disk.SameTree(from, to, func(string) bool { return false })
	}
	return disk.Same(from, to)
}

// digestOfIncluded returns a digest of the files that .worktreeinclude selects. It changes when such a
// file is edited, added or removed.
func digestOfIncluded(ctx context.Context, w *workspace.Workspace) (string, error) {
	files, err := IncludedFiles(ctx, w)
	if err != nil {
		return "", fmt.Errorf("list the files that %s selects: %w", workspace.IncludeFile, err)
	}
	var stamps []byte
	for _, rel := range files {
		path := filepath.Join(w.Repo.Root, rel)
		if slices.Contains(claimfile.FileNames, rel) || inOtherWorktree(w.Repo.Root, path) { // These are never copied.
			continue
		}
		info, err := os.Lstat(path)
		if err != nil {
			return "", fmt.Errorf("check a file that %s selects: %w", workspace.IncludeFile, err)
		}
		stamps = fmt.Appendf(stamps, "%q %v\n", rel, disk.StampOf(info))
	}
	return fmt.Sprintf("%x", sha256.Sum256(stamps)), nil
}
