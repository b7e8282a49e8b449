package operations

import (
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
)

// link is the worktree's Link, except that one which was moved is broken, not
// missing: its registration must not be cleared away under it.
func (v *view) link(t *tree) (git.Link, string) {
	link, why := t.Link()
	if link != git.Linked {
		if now := v.whereabouts(t); now != "" && now != t.Path {
			return git.Broken, "it was moved to " + now
		}
	}
	return link, why
}

// whereabouts looks for the folder of a worktree that is not linked: it was
// moved by hand, or the repository was, with it or without it.
func (v *view) whereabouts(t *tree) string {
	root := v.w.repo.Root
	candidates := []string{t.Path}
	// If a folder above both was renamed, some tail of the old path hangs below an ancestor of the root.
	parts := strings.Split(t.Path, string(filepath.Separator))
	for above := root; above != filepath.Dir(above); above = filepath.Dir(above) {
		for i := 1; i < len(parts); i++ {
			candidates = append(candidates, filepath.Join(above, filepath.Join(parts[i:]...)))
		}
	}
	for _, dir := range []string{filepath.Dir(t.Path), filepath.Dir(v.w.pathFor("x")), filepath.Dir(root)} {
		names, _ := disk.List(dir)
		for _, name := range names {
			if path := filepath.Join(dir, name); v.byPath[path] == nil && !strings.HasPrefix(name, ".aw-") {
				candidates = append(candidates, path)
			}
		}
	}
	for _, path := range candidates {
		if v.belongs(t, path) {
			return disk.Real(path)
		}
	}
	return ""
}

// belongs reports whether the folder at path is the worktree's: it points to
// the admin directory, or to where that was before the repository moved.
func (v *view) belongs(t *tree, path string) bool {
	target, err := git.ReadGitFile(path)
	if other := v.byPath[path]; err != nil || other != nil && other != t {
		return false
	}
	if disk.Real(target) == t.Admin {
		return true
	}
	oldCommon := filepath.Dir(filepath.Dir(target))
	if filepath.Base(target) != filepath.Base(t.Admin) || filepath.Base(filepath.Dir(target)) != "worktrees" {
		return false
	}
	// The folder must sit relative to the repository as it did before, or not have moved at all.
	before, errBefore := filepath.Rel(oldCommon, t.Path)
	now, errNow := filepath.Rel(v.w.repo.Common, path)
	movedAlong := errBefore == nil && errNow == nil && before == now
	if disk.Exists(target) { // The repository is a copy: only what was copied with it is ours.
		return movedAlong && path != t.Path && disk.Within(v.w.repo.Root, path)
	}
	return movedAlong || path == t.Path
}
