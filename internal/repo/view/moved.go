package view

import (
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Link is the worktree's own Link, except that one which was moved is broken,
// not missing: its registration must not be cleared away under it.
func (s *View) Link(tree *Tree) (git.Link, string) {
	link, why := tree.Link()
	if link == git.Linked {
		return link, why
	}
	if now := s.Whereabouts(tree); now != "" && now != tree.Path {
		return git.Broken, "it was moved to " + now
	}
	return link, why
}

// Whereabouts looks for the folder of a worktree that is not linked: it was
// moved by hand, or the repository was, with it or without it. It is "" if none is found.
func (s *View) Whereabouts(tree *Tree) string {
	root := s.Workspace.Repo.Root
	candidates := []string{tree.Path}
	// If a folder above both was renamed, some tail of the old path hangs below an ancestor of the root.
	parts := strings.Split(tree.Path, string(filepath.Separator))
	for above := root; above != filepath.Dir(above); above = filepath.Dir(above) {
		for i := 1; i < len(parts); i++ {
			candidates = append(candidates, filepath.Join(above, filepath.Join(parts[i:]...)))
		}
	}
	for _, dir := range append(s.Workspace.WorktreeDirs(), filepath.Dir(tree.Path), filepath.Dir(root)) {
		names, _ := disk.List(dir)
		for _, name := range names {
			if path := filepath.Join(dir, name); s.treeAt[path] == nil && !IsTemporary(name) {
				candidates = append(candidates, path)
			}
		}
	}
	for _, path := range candidates {
		if s.belongs(tree, path) {
			return disk.Real(path)
		}
	}
	return ""
}

// IsTemporary reports whether a folder with this name is one that we are in the midst of moving.
func IsTemporary(name string) bool { return strings.HasPrefix(name, ".aw-") }

// belongs reports whether the folder at path is the worktree's: it points to
// the admin directory, or to where that was before the repository moved.
func (s *View) belongs(tree *Tree, path string) bool {
	repo := s.Workspace.Repo
	if other := s.treeAt[path]; other != nil && other != tree {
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
