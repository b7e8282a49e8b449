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
	// copied lists the paths that were copied, and leftOut the others by the reason.
	copied  []string
	leftOut map[string][]string
}

func (c *copier) leaveOut(rel, why string) {
	if c.leftOut == nil {
		c.leftOut = map[string][]string{}
	}
	if listed := c.leftOut[why]; len(listed) == 0 || listed[len(listed)-1] != rel {
		c.leftOut[why] = append(listed, rel)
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
		c.leaveOut(rel, "the worktree has something there")
		return nil
	case inOtherWorktree(c.w.Repo.Root, from):
		c.leaveOut(rel, "part of another worktree")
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

// targetOutside returns where a link leads, if that is outside the main checkout.
// A relative path to there would lead elsewhere from the worktree.
func (c *copier) targetOutside(link string) (string, bool) {
	written, err := os.Readlink(link)
	target := disk.Abs(filepath.Dir(link), written)
	return target, err == nil && !disk.Within(c.w.Repo.Root, target)
}

// inOtherWorktree reports whether a path is in a folder whose ".git" points to a
// git directory elsewhere, which a copy would share with the original.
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
