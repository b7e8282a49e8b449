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

// work is how a worktree differs from a fresh checkout of its HEAD, ignored files aside.
// It is copied as files, so that nothing uncommitted becomes an object of git's.
type work struct {
	from, head string
	// files may differ or be gone. They are in order, so a folder comes before what is in it.
	files []string
	// staged are the paths where the index differs from HEAD, and entries what it has there.
	staged  []string
	entries []git.IndexEntry
	// submodules are those that are checked out.
	submodules []submodule
}

type submodule struct {
	path    string
	changed bool
}

func readWork(ctx context.Context, repo *git.Repo, tree git.Worktree) (*work, error) {
	g := repo.Pinned(tree.Admin, tree.Path)
	status, err := g.Status(ctx, git.StatusOptions{Submodules: "none"})
	if err != nil {
		return nil, err
	}
	index, err := g.Index(ctx)
	if err != nil {
		return nil, err
	}
	w := &work{from: tree.Path, head: status.Head, staged: slices.Sorted(slices.Values(status.Staged))}
	isChanged := map[string]bool{}
	for _, path := range status.Paths() {
		isChanged[strings.TrimSuffix(path, "/")] = true
	}
	for _, entry := range index {
		if _, isStaged := slices.BinarySearch(w.staged, entry.Path); isStaged {
			w.entries = append(w.entries, entry)
		}
		source := filepath.Join(w.from, entry.Path)
		switch {
		case entry.Mode == git.ModeSubmodule && isRepository(source):
			w.submodules = append(w.submodules, submodule{entry.Path, isChanged[entry.Path]})
			delete(isChanged, entry.Path)
		case entry.AssumeUnchanged || entry.SkipWorktree && disk.Exists(source): // Git status does not look at these.
			isChanged[entry.Path] = true
		}
	}
	for path := range isChanged {
		w.files = append(w.files, path)
	}
	slices.Sort(w.files)
	return w, nil
}

// copyFiles gives a fresh checkout the changed files, and the same index.
func (w *work) copyFiles(ctx context.Context, s *Worktree) error {
	if err := w.replace(s.Path, w.files); err != nil {
		return err
	}
	return s.w.Repo.Pinned(s.Admin, s.Path).ReplaceIndexEntries(ctx, w.staged, w.entries, len(w.head))
}

// copySubmodules copies the files of the submodules that have changed, or that set-up has not checked out.
func (w *work) copySubmodules(s *Worktree) error {
	var paths []string
	for _, module := range w.submodules {
		if module.changed || !isRepository(filepath.Join(s.Path, module.path)) {
			paths = append(paths, module.path)
		}
	}
	return w.replace(s.Path, paths)
}

// replace makes some paths in another checkout what they are in the worktree.
// All are removed before any is copied, so that no removal can follow a copied symlink.
func (w *work) replace(checkout string, paths []string) error {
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
		source := filepath.Join(w.from, path)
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
