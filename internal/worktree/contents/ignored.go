package contents

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// inspectIgnored sorts the ignored entries of the work tree at dir into those
// worth saving and those that may be deleted. Entries and used are relative to
// dir, and an entry that ends in a slash is a folder.
func (s *inspection) inspectIgnored(ctx context.Context, g git.Git, dir string, entries []string, used map[string]bool) error {
	folders := ignoredFolders{
		disposable: DisposableFolders(s.target.Path, s.Disposable),
		git:        g, dir: dir, used: used, ignoresAll: map[string]bool{},
	}
	for _, entry := range entries {
		folder, err := folders.outermostAbove(ctx, entry)
		if err != nil {
			return err
		}
		if isPythonCache(entry) {
			continue
		}
		if folder != "" {
			if err := s.inspectDisposable(ctx, path.Join(dir, folder)); err != nil {
				return err
			}
			continue
		}
		worthSaving, err := s.searchIgnored(ctx, path.Join(dir, entry))
		if err != nil {
			return err
		}
		if worthSaving {
			// path.Join would drop the slash that marks a folder.
			s.reportIgnored(strings.TrimPrefix(dir+"/"+entry, "/"))
		}
	}
	return nil
}

func isPythonCache(file string) bool {
	return path.Base(path.Dir(file)) == "__pycache__" && path.Ext(file) == ".pyc"
}

// reportIgnored adds an ignored file or folder to the report. A folder replaces the paths inside it
// that were just added.
func (s *inspection) reportIgnored(rel string) {
	ignored := s.report.Ignored
	isFolder := strings.HasSuffix(rel, "/")
	isInside := func(listed string) bool { return strings.HasPrefix(listed, rel) }
	if isFolder && len(ignored) > 0 && isInside(ignored[len(ignored)-1]) {
		ignored = slices.DeleteFunc(ignored, isInside)
	}
	s.report.Ignored = append(ignored, rel)
}

// searchIgnored looks for repositories in an ignored file or folder, and
// reports whether it holds anything that the main checkout has no copy of.
func (s *inspection) searchIgnored(ctx context.Context, root string) (bool, error) {
	worthSaving := false
	err := s.walk(root, func(rel string, entry fs.DirEntry, readErr error) error {
		switch {
		case readErr != nil:
			worthSaving = true // What cannot be read is saved as it is.
		case !entry.IsDir():
			worthSaving = worthSaving || s.isOnlyCopy(rel, entry)
		case IsDisposable(s.target.Path, rel, s.Disposable):
			return errOrSkipDir(s.inspectDisposable(ctx, rel))
		case s.hasDotGit(rel) && s.mainHasSameClone(rel):
			return fs.SkipDir
		case s.hasDotGit(rel):
			worthSaving = true
			return errOrSkipDir(s.inspectNested(ctx, rel))
		}
		return nil
	})
	if err != nil {
		return false, err
	}
	return worthSaving, nil
}

// isOnlyCopy reports whether a file holds data that the main checkout does not
// have at the same path.
// A socket or a named pipe holds no data.
func (s *inspection) isOnlyCopy(rel string, entry fs.DirEntry) bool {
	if entry.Type()&(fs.ModeSocket|fs.ModeNamedPipe) != 0 {
		return false
	}
	return s.Repo.Bare || !disk.Same(s.abs(rel), filepath.Join(s.Repo.Root, rel))
}

// mainHasSameClone reports whether the main checkout has an identical clone at the same path. The two
// indexes may differ, since git status rewrites an index.
func (s *inspection) mainHasSameClone(rel string) bool {
	isIndex := func(below string) bool { return filepath.ToSlash(below) == ".git/index" }
	return !s.Repo.Bare && isGitDir(s.abs(rel)+"/.git") && disk.SameTree(s.abs(rel), filepath.Join(s.Repo.Root, rel), isIndex)
}

// hasDotGit reports whether a folder has a ".git". It ignores a read error, because the walk meets the
// same error next.
func (s *inspection) hasDotGit(rel string) bool {
	names, _ := disk.List(s.abs(rel))
	return slices.Contains(names, ".git")
}

// walk visits root and everything below it, with paths relative to the worktree. It skips files that
// disappear during the walk.
func (s *inspection) walk(root string, visit fs.WalkDirFunc) error {
	return filepath.WalkDir(s.abs(root), func(abs string, entry fs.DirEntry, err error) error {
		if disk.Absent(err) {
			return nil
		}
		rel, _ := disk.Below(s.target.Path, abs)
		return visit(filepath.ToSlash(rel), entry, err)
	})
}

// errOrSkipDir returns err, which ends a walk. Without an error, it makes the walk skip the current folder.
func errOrSkipDir(err error) error {
	if err != nil {
		return err
	}
	return fs.SkipDir
}
