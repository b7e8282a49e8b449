package create

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// copier copies paths from the main checkout into a new worktree, and overwrites nothing.
type copier struct {
	w  *workspace.Workspace
	to string
	// copied lists the paths that were copied.
	copied []string
	// skipped lists the paths that were not copied, grouped by the reason.
	skipped map[string][]string
}

func (c *copier) skip(rel, why string) {
	if c.skipped == nil {
		c.skipped = map[string][]string{}
	}
	if listed := c.skipped[why]; len(listed) == 0 || listed[len(listed)-1] != rel {
		c.skipped[why] = append(listed, rel)
	}
}

// copy copies a file, a link, or a nested clone, whose path ends in a slash.
func (c *copier) copy(rel string) error {
	from := filepath.Join(c.w.Repo.Root, rel)
	to := filepath.Join(c.to, rel)
	switch {
	case slices.Contains(claimfile.FileNames, rel) || disk.Within(from, c.to):
		return nil
	case disk.Exists(to) || disk.Real(filepath.Dir(to)) != filepath.Dir(to):
		c.skip(rel, "the worktree has something there")
		return nil
	case inOtherWorktree(c.w.Repo.Root, from):
		c.skip(rel, "part of another worktree")
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	c.copied = append(c.copied, rel)
	if target, outside := c.targetOutside(from); outside {
		return os.Symlink(target, to)
	}
	return disk.Copy(from, to, nil)
}

// targetOutside returns a link's absolute target, and whether that is outside the main checkout. The
// copy of such a link must be absolute, because a relative target would point elsewhere from the
// worktree.
func (c *copier) targetOutside(link string) (string, bool) {
	written, err := os.Readlink(link)
	target := disk.Abs(filepath.Dir(link), written)
	return target, err == nil && !disk.Within(c.w.Repo.Root, target)
}

// inOtherWorktree reports whether a path is in a folder whose ".git" file points to a git directory
// elsewhere. A copy of that folder would share the git directory with the original.
func inOtherWorktree(root, path string) bool {
	for dir := path; dir != root && disk.Within(root, dir); dir = filepath.Dir(dir) {
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() {
			continue
		}
		if _, err := git.ReadGitFile(dir); err == nil {
			return true
		}
	}
	return false
}
