package scratch

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// uncommittedFiles describes how a worktree differs from a fresh checkout of its HEAD, apart from ignored files.
// We copy the files instead of committing them, so that nothing uncommitted gets into git's objects.
type uncommittedFiles struct {
	from, head string
	// files are the changed, new and deleted paths. They are sorted, so a folder comes before its contents.
	files []string
	// staged are the paths where the index differs from HEAD. entries are the index's entries for those paths.
	staged  []string
	entries []git.IndexEntry
	// submodules lists the submodules that are checked out.
	submodules []submodule
}

type submodule struct {
	path    string
	changed bool
}

func readUncommitted(ctx context.Context, repo *git.Repo, tree git.Worktree) (*uncommittedFiles, error) {
	g := repo.Pinned(tree.Admin, tree.Path)
	status, err := g.Status(ctx, git.StatusOptions{Submodules: "none"})
	if err != nil {
		return nil, err
	}
	index, err := g.Index(ctx)
	if err != nil {
		return nil, err
	}
	u := &uncommittedFiles{from: tree.Path, head: status.Head, staged: slices.Sorted(slices.Values(status.Staged))}
	isChanged := map[string]bool{}
	for _, path := range status.Paths() {
		isChanged[strings.TrimSuffix(path, "/")] = true
	}
	for _, entry := range index {
		if _, isStaged := slices.BinarySearch(u.staged, entry.Path); isStaged {
			u.entries = append(u.entries, entry)
		}
		source := filepath.Join(u.from, entry.Path)
		switch {
		case entry.Mode == git.ModeSubmodule && isRepository(source):
			u.submodules = append(u.submodules, submodule{entry.Path, isChanged[entry.Path]})
			delete(isChanged, entry.Path)
		case entry.AssumeUnchanged || entry.SkipWorktree && disk.Exists(source): // Git status does not look at these.
			isChanged[entry.Path] = true
		}
	}
	for path := range isChanged {
		u.files = append(u.files, path)
	}
	slices.Sort(u.files)
	return u, nil
}

// copyFiles gives a fresh checkout the changed files, and the same index.
func (u *uncommittedFiles) copyFiles(ctx context.Context, s *Worktree) error {
	if err := u.replace(s.Path, u.files); err != nil {
		return err
	}
	return s.w.Repo.Pinned(s.Admin, s.Path).ReplaceIndexEntries(ctx, u.staged, u.entries, len(u.head))
}

// copySubmodules copies the files of the submodules that have changed, or that set-up has not checked out.
func (u *uncommittedFiles) copySubmodules(s *Worktree) error {
	var paths []string
	for _, module := range u.submodules {
		if module.changed || !isRepository(filepath.Join(s.Path, module.path)) {
			paths = append(paths, module.path)
		}
	}
	return u.replace(s.Path, paths)
}

// replace copies some paths from the worktree over those in another checkout, and deletes the paths
// that the worktree lacks. It removes all of them before it copies any, so that no removal can follow
// a copied symlink.
func (u *uncommittedFiles) replace(checkout string, paths []string) error {
	root, err := os.OpenRoot(checkout)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, path := range paths {
		if err := root.RemoveAll(path); err != nil && !disk.Absent(err) {
			return err
		}
	}
	for _, path := range paths {
		source := filepath.Join(u.from, path)
		present, err := isPresent(source)
		if err != nil {
			return err
		}
		if !present {
			continue
		}
		if err := root.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := disk.Copy(source, filepath.Join(checkout, path), isGitData); err != nil {
			return err
		}
	}
	return nil
}

// isPresent reports whether git would see a file, a symlink or a repository at a path.
func isPresent(path string) (bool, error) {
	info, err := os.Lstat(path)
	if disk.Absent(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	parent := filepath.Dir(path)
	isBehindSymlink := disk.Real(parent) != parent
	return !isBehindSymlink && (!info.IsDir() || isRepository(path)), nil
}

func isRepository(path string) bool { return disk.Exists(filepath.Join(path, ".git")) }

func isGitData(path string) bool { return filepath.Base(path) == ".git" }
