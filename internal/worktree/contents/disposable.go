package contents

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// ignoredFolders finds the disposable folders above the ignored entries of one work tree. It is
// needed when git lists a folder's files one by one, instead of listing the folder.
type ignoredFolders struct {
	disposable FolderSearch
	git        git.Git
	// dir is the work tree, which the other paths are relative to.
	dir string
	// used has the folders with something in them that git does not ignore.
	used map[string]bool
	// ignoresAll remembers, for each folder, whether git would ignore any file in it.
	ignoresAll map[string]bool
}

// outermostAbove returns the outermost disposable folder above an ignored entry, or "".
// A folder counts only if git would ignore any file in it.
func (f ignoredFolders) outermostAbove(ctx context.Context, entry string) (string, error) {
	for rel := range f.disposable.above(path.Join(f.dir, entry)) {
		folder, isBelowDir := strings.CutPrefix(rel, f.dir+"/")
		inWorkTree := f.dir == "" || isBelowDir
		if !inWorkTree || f.used[folder] {
			continue
		}
		if _, asked := f.ignoresAll[folder]; !asked {
			ignored, err := f.git.Ignores(ctx, folder+"/any file")
			if err != nil {
				return "", err
			}
			f.ignoresAll[folder] = ignored
		}
		if f.ignoresAll[folder] {
			return folder, nil
		}
	}
	return "", nil
}

// inspectDisposable searches a disposable folder for repositories, and reports the folder as safe to
// delete if none of them has work. It does nothing unless the inspection is thorough.
func (s *inspection) inspectDisposable(ctx context.Context, root string) error {
	if !s.Thorough || s.seenDisposable[root] {
		return nil
	}
	s.seenDisposable[root] = true
	ignoredBefore := len(s.report.Ignored)
	reposBefore := s.reposReported()

	inDoubt, err := s.searchDisposable(ctx, root)
	// The files that those repositories ignore are only a dependency's build output.
	s.report.Ignored = s.report.Ignored[:ignoredBefore]
	if inDoubt {
		s.report.Ignored = append(s.report.Ignored, root+"/")
	}
	if err != nil {
		return err
	}
	if !inDoubt && s.reposReported() == reposBefore {
		s.report.Disposable = append(s.report.Disposable, root)
	}
	return nil
}

// searchDisposable inspects the repositories below root, and makes read-only folders writable. It
// reports whether a nested work tree has something that may exist nowhere else.
func (s *inspection) searchDisposable(ctx context.Context, root string) (inDoubt bool, err error) {
	err = s.walk(root, func(rel string, entry fs.DirEntry, readErr error) error {
		switch {
		case readErr != nil:
			return readErr
		case entry.Name() == ".git":
			doubtsBefore := s.doubts
			err := s.inspectNested(ctx, path.Dir(rel))
			if s.doubts > doubtsBefore {
				inDoubt = true
			}
			if entry.IsDir() {
				return errOrSkipDir(err)
			}
			return err
		case entry.Name() == "objects" && entry.IsDir() && isGitDir(s.abs(path.Dir(rel))):
			bareRepo := path.Dir(rel)
			return errOrSkipDir(s.inspectGitDir(ctx, s.abs(bareRepo), bareRepo))
		case entry.IsDir():
			disk.MakeWritable(s.abs(rel))
		}
		return nil
	})
	return inDoubt, err
}

// reposReported counts the nested repositories and worktrees in the report so far.
func (s *inspection) reposReported() int { return len(s.report.Repos) + len(s.report.Worktrees) }
