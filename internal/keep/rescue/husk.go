package rescue

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// signpost is the folder in the state directory that every husk's ".git" file points to.
// Git refuses to open it, and git's error message tells the user where to go.
const signpost = "removed-worktree"

// IsHusk reports whether a folder is a husk: what is left of a removed worktree that a process stood in.
func IsHusk(dir string) bool { return huskRepository(dir) != "" }

// OwnsHusk reports whether a folder is a husk of this repository.
func (s Store) OwnsHusk(dir string) bool { return huskRepository(dir) == s.Repo.Common }

// huskRepository returns the git directory that a husk belongs to, or "".
func huskRepository(dir string) string {
	target, err := git.GitFileTarget(dir)
	if stateDir := filepath.Dir(target); err == nil && filepath.Base(target) == signpost && filepath.Base(stateDir) == "activework" {
		return filepath.Dir(stateDir)
	}
	return ""
}

// MarkHusk makes a folder a husk.
func (s Store) MarkHusk(dir string) error {
	target := filepath.Join(s.Dir, signpost)
	if err := git.WriteSignpost(target, "this worktree was removed; cd "+s.Repo.Root); err != nil {
		return err
	}
	return git.WriteGitFile(dir, target)
}

// EnclosingHusk finds the husk that dir is in, if no repository is nearer.
// It also returns the git directory that the husk belongs to.
func EnclosingHusk(dir string) (husk, common string) {
	for !disk.Exists(filepath.Join(dir, ".git")) && filepath.Dir(dir) != dir {
		dir = filepath.Dir(dir)
	}
	if common = huskRepository(dir); common != "" {
		return dir, common
	}
	return "", ""
}

// HuskContents lists the files that were written into a husk, and its folders,
// deepest first.
func HuskContents(husk string) (files, folders []string, err error) {
	err = filepath.WalkDir(husk, func(path string, entry fs.DirEntry, err error) error {
		switch rel, _ := disk.Below(husk, path); {
		case err != nil:
			return err
		case entry.IsDir():
			folders = append(folders, path)
		case rel != ".git":
			files = append(files, rel)
		}
		return nil
	})
	slices.Reverse(folders)
	return files, folders, err
}

// RemoveHusk deletes a husk that contains only folders. It never deletes a file. If a
// file appears meanwhile, RemoveHusk fails and the folder remains a husk.
func (s Store) RemoveHusk(husk string, folders []string) error {
	for _, folder := range folders {
		if folder == husk {
			break
		}
		disk.MakeWritable(filepath.Dir(folder))
		if err := os.Remove(folder); err != nil {
			return err
		}
	}
	disk.MakeWritable(husk)
	if err := disk.Remove(filepath.Join(husk, ".git")); err != nil {
		return err
	}
	if err := os.Remove(husk); err != nil {
		return errors.Join(err, s.MarkHusk(husk))
	}
	return nil
}
