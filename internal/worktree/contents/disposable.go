package contents

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// disposableFinder finds the disposable folders whose contents git lists one
// by one. Such a folder is disposable only if git would ignore any file in it.
type disposableFinder struct {
	survey *survey
	git    git.Git
	// dir is the work tree, which the other paths are relative to.
	dir string
	// used holds the folders with something in them that git does not ignore.
	used map[string]bool
	// answers remembers the result of isDisposable for each folder.
	answers map[string]bool
}

// outermostAbove returns the outermost disposable folder that holds an ignored
// entry, or "".
func (f disposableFinder) outermostAbove(ctx context.Context, entry string) (string, error) {
	outermost := ""
	folder := path.Dir(strings.TrimSuffix(entry, "/"))
	for folder != "." && !f.used[folder] {
		disposable, err := f.isDisposable(ctx, folder)
		if err != nil {
			return "", err
		}
		if disposable {
			outermost = folder
		}
		folder = path.Dir(folder)
	}
	return outermost, nil
}

func (f disposableFinder) isDisposable(ctx context.Context, folder string) (bool, error) {
	if answer, asked := f.answers[folder]; asked {
		return answer, nil
	}
	if !IsDisposable(f.survey.target.Path, path.Join(f.dir, folder), f.survey.Disposable) {
		f.answers[folder] = false
		return false, nil
	}
	ignored, err := f.git.Ignores(ctx, folder+"/any file")
	if err != nil {
		return false, err
	}
	f.answers[folder] = ignored
	return ignored, nil
}

// inspectDisposable searches a disposable folder for repositories, and reports
// it as safe to delete if none has work. Only a thorough inspection does so.
func (s *survey) inspectDisposable(ctx context.Context, root string) error {
	if !s.Thorough || s.seenDisposable[root] {
		return nil
	}
	s.seenDisposable[root] = true
	ignoredBefore := len(s.report.Ignored)
	reposBefore := s.reposReported()

	inDoubt, err := s.searchDisposable(ctx, root)
	// What the repositories in it ignore is a dependency's own build output.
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

// searchDisposable inspects the repositories below root, and makes read-only
// folders writable. It reports whether a nested work tree left a doubt.
func (s *survey) searchDisposable(ctx context.Context, root string) (inDoubt bool, err error) {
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
			disk.Unseal(s.abs(rel))
		}
		return nil
	})
	return inDoubt, err
}

// reposReported counts the nested repositories and worktrees in the report so far.
func (s *survey) reposReported() int { return len(s.report.Repos) + len(s.report.Worktrees) }
