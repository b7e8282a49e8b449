package view

import (
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Link is Tree.Link, except that a worktree which was moved counts as broken and not
// as missing. Its registration must not be deleted while its folder still exists.
func (v *View) Link(tree *Tree) (git.Link, string) {
	link, why := tree.Link()
	if link == git.Linked {
		return link, why
	}
	if now := v.FindMovedFolder(tree); now != "" && now != tree.Path {
		return git.Broken, "it was moved to " + now
	}
	return link, why
}

// FindMovedFolder looks for the folder of a worktree whose link is broken. The folder, the
// repository, or both may have been moved by hand. It returns "" if it finds no folder.
func (v *View) FindMovedFolder(tree *Tree) string {
	root := v.Workspace.Repo.Root
	candidates := []string{tree.Path}
	// A folder above both may have been renamed. Try each ending of the old path below each ancestor of the root.
	parts := strings.Split(tree.Path, string(filepath.Separator))
	for above := root; above != filepath.Dir(above); above = filepath.Dir(above) {
		for i := 1; i < len(parts); i++ {
			candidates = append(candidates, filepath.Join(above, filepath.Join(parts[i:]...)))
		}
	}
	for _, dir := range append(v.Workspace.WorktreeDirs(), filepath.Dir(tree.Path), filepath.Dir(root)) {
		names, _ := disk.List(dir)
		for _, name := range names {
			if path := filepath.Join(dir, name); v.treeAt[path] == nil && !IsTemporary(name) {
				candidates = append(candidates, path)
			}
		}
	}
	for _, path := range candidates {
		if v.isFolderOf(tree, path) {
			return disk.Real(path)
		}
	}
	return ""
}

// IsTemporary reports whether a folder with this name is one that we are in the midst of moving.
func IsTemporary(name string) bool { return strings.HasPrefix(name, ".aw-") }

// isFolderOf reports whether the folder at path is the worktree's. Its .git file must point to
// the admin directory, or to where the admin directory was before the repository moved.
func (v *View) isFolderOf(tree *Tree, path string) bool {
	repo := v.Workspace.Repo
	if other := v.treeAt[path]; other != nil && other != tree {
		return false
	}
	oldAdmin, err := git.ReadGitFile(path)
	if err != nil {
		return false
	}
	if disk.Real(oldAdmin) == tree.Admin {
		return true
	}
	oldRegistry := filepath.Dir(oldAdmin)
	if filepath.Base(oldAdmin) != filepath.Base(tree.Admin) || filepath.Base(oldRegistry) != "worktrees" {
		return false
	}
	// The folder must sit relative to the repository as it did before, or not have moved at all.
	before, errBefore := filepath.Rel(filepath.Dir(oldRegistry), tree.Path)
	now, errNow := filepath.Rel(repo.Common, path)
	movedAlong := errBefore == nil && errNow == nil && before == now
	if disk.Exists(oldAdmin) { // The repository is a copy: only what was copied with it is ours.
		return movedAlong && path != tree.Path && disk.Within(repo.Root, path)
	}
	return movedAlong || path == tree.Path
}
