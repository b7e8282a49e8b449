package contents

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
)

// disposableName reports whether a folder matches the list, by its name or,
// for a pattern with a slash, by its path.
func (in Inspector) disposableName(rel string) bool {
	return slices.ContainsFunc(in.Disposable, func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/")
		if strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(strings.TrimPrefix(path.Clean(pattern), "/"), rel)
		}
		return doublestar.MatchUnvalidated(pattern, path.Base(rel))
	})
}

// ignored sorts the ignored entries of the work tree at dir.
func (s *survey) ignored(ctx context.Context, g git.Git, dir string, entries []string, used map[string]bool) error {
	// A folder that git lists file by file is disposable only if it would ignore anything there.
	whole := map[string]bool{}
	for _, entry := range entries {
		root := ""
		for folder := path.Dir(strings.TrimSuffix(entry, "/")); folder != "." && !used[folder]; folder = path.Dir(folder) {
			if _, asked := whole[folder]; !asked && s.disposableName(path.Join(dir, folder)) {
				var err error
				if whole[folder], err = g.Ignores(ctx, folder+"/any file"); err != nil {
					return err
				}
			}
			if whole[folder] {
				root = folder
			}
		}
		if path.Base(path.Dir(entry)) == "__pycache__" && path.Ext(entry) == ".pyc" {
			continue
		}
		if root != "" {
			if err := s.disposable(ctx, path.Join(dir, root)); err != nil {
				return err
			}
			continue
		}
		precious, err := s.walkIgnored(ctx, path.Join(dir, entry))
		if err != nil {
			return err
		}
		if precious {
			name := strings.TrimPrefix(dir+"/"+entry, "/")
			inside := func(listed string) bool { return strings.HasSuffix(name, "/") && strings.HasPrefix(listed, name) }
			if last := len(s.report.Ignored) - 1; last >= 0 && inside(s.report.Ignored[last]) {
				s.report.Ignored = slices.DeleteFunc(s.report.Ignored, inside)
			}
			s.report.Ignored = append(s.report.Ignored, name)
		}
	}
	return nil
}

// walk visits what is at and below rel, with paths relative to the worktree.
func (s *survey) walk(rel string, visit fs.WalkDirFunc) error {
	return filepath.WalkDir(s.abs(rel), func(abs string, entry fs.DirEntry, err error) error {
		if disk.Absent(err) {
			return nil
		}
		below, _ := disk.Below(s.target.Path, abs)
		return visit(filepath.ToSlash(below), entry, err)
	})
}

// walkIgnored looks for repositories in an ignored file or folder, and reports
// whether it holds anything that the main checkout has no copy of.
func (s *survey) walkIgnored(ctx context.Context, root string) (precious bool, err error) {
	err = s.walk(root, func(rel string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			precious = true // What cannot be read is saved as it is.
		case !entry.IsDir():
			data := entry.Type()&(fs.ModeSocket|fs.ModeNamedPipe) == 0
			precious = precious || data && (s.Repo.Bare || !disk.Same(s.abs(rel), filepath.Join(s.Repo.Root, rel)))
		case s.disposableName(rel) && (rel == root || !s.mayBeData(rel)):
			return skipAfter(s.disposable(ctx, rel))
		case s.holdsGit(rel):
			precious = true
			return skipAfter(s.nested(ctx, rel))
		}
		return nil
	})
	return precious, err
}

// mayBeData reports whether a folder with an everyday name, deep in an ignored
// one, shows no sign of being a tool's output.
func (s *survey) mayBeData(rel string) bool {
	return slices.Contains([]string{"target", "venv"}, path.Base(rel)) &&
		!slices.ContainsFunc([]string{"CACHEDIR.TAG", "pyvenv.cfg", "../pom.xml"}, func(sign string) bool { return disk.Exists(s.abs(path.Join(rel, sign))) })
}

func (s *survey) holdsGit(rel string) bool {
	names, _ := disk.List(s.abs(rel))
	return slices.Contains(names, ".git")
}

func skipAfter(err error) error {
	if err != nil {
		return err
	}
	return fs.SkipDir
}

// disposable notes a folder that may be deleted. A thorough inspection first
// searches it, and a repository with work keeps the whole folder.
func (s *survey) disposable(ctx context.Context, root string) error {
	if s.seen[s.abs(root)] || !s.Thorough {
		return nil
	}
	s.seen[s.abs(root)] = true
	ignored, found := len(s.report.Ignored), s.findings()
	keep := false
	err := s.walk(root, func(rel string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			doubts := s.doubts
			err = s.nested(ctx, path.Dir(rel))
			keep = keep || s.doubts > doubts
			if entry.IsDir() {
				return skipAfter(err)
			}
			return err
		case entry.Name() == "objects" && entry.IsDir() && isGitDir(s.abs(path.Dir(rel))):
			return skipAfter(s.stored(ctx, s.abs(path.Dir(rel)), path.Dir(rel)))
		case entry.IsDir():
			disk.Unseal(s.abs(rel))
		}
		return nil
	})
	s.report.Ignored = s.report.Ignored[:ignored] // A dependency's own build output.
	if keep {
		s.report.Ignored = append(s.report.Ignored, root+"/")
	} else if s.findings() == found {
		s.report.Disposable = append(s.report.Disposable, root)
	}
	return err
}

func (s *survey) findings() int { return len(s.report.Repos) + len(s.report.Worktrees) }
