package git

import (
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
)

// cryptKeys is where git-crypt keeps the keys of an unlocked checkout, below its git directory.
const cryptKeys = "git-crypt"

// CopyCryptKeys unlocks a new worktree of a git-crypt repository, whose filter looks
// for the keys in each worktree's own git directory.
func (r *Repo) CopyCryptKeys(admin string) error {
	sources := []string{filepath.Join(r.Common, cryptKeys)}
	if r.Bare { // It was unlocked in one of the worktrees.
		ids, err := disk.List(r.Registry())
		if err != nil {
			return err
		}
		for _, id := range ids {
			sources = append(sources, filepath.Join(r.Registry(), id, cryptKeys))
		}
	}
	i := slices.IndexFunc(sources, disk.Exists)
	if i < 0 {
		return nil
	}
	return disk.Copy(disk.Real(sources[i]), filepath.Join(admin, cryptKeys), nil)
}
