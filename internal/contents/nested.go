package contents

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/text"
)

func isGitDir(dir string) bool {
	return disk.Exists(filepath.Join(dir, "HEAD")) && disk.Exists(filepath.Join(dir, "refs")) && disk.Exists(filepath.Join(dir, "objects"))
}

// gitDirOf finds the git directory of the nested work tree at rel.
func (s *survey) gitDirOf(rel string) (string, error) {
	target, err := git.GitFileTarget(s.abs(rel))
	if errors.Is(err, git.ErrNoGitFile) {
		return disk.Real(s.abs(rel) + "/.git"), nil
	}
	moved := s.target.Moved
	if err != nil || moved == nil {
		return disk.Real(disk.Abs(s.abs(rel), target)), err
	}
	gitDir := disk.Abs(filepath.Join(moved.Path, rel), target)
	if below, ok := disk.Below(moved.Admin, gitDir); ok {
		return filepath.Join(s.target.Admin, below), nil
	}
	if below, ok := disk.Below(moved.Path, gitDir); ok {
		return s.abs(below), nil
	}
	return gitDir, nil
}

// goesWithUs reports whether a git directory would be deleted with the worktree.
func (s *survey) goesWithUs(gitDir string) bool {
	return disk.Within(s.target.Admin, gitDir) || s.target.Path != "" && disk.Within(s.target.Path, gitDir)
}

// nested inspects a folder that has a ".git" of its own.
func (s *survey) nested(ctx context.Context, rel string) error {
	if s.seen[s.abs(rel)+"/"] {
		return nil
	}
	s.seen[s.abs(rel)+"/"] = true
	gitDir, err := s.gitDirOf(rel)
	if err != nil {
		return err
	}
	linked := disk.Exists(filepath.Join(gitDir, "commondir"))
	switch {
	case linked && !s.goesWithUs(gitDir):
		s.report.Worktrees = append(s.report.Worktrees, rel)
		return nil
	case !linked && !isGitDir(gitDir):
		// Some tools leave an empty ".git" file as a marker. Anything more is saved unread.
		if info, err := os.Lstat(s.abs(rel) + "/.git"); err != nil || info.Size() > 0 {
			s.unsure(rel + "/.git")
		}
		return nil
	}
	var own Report
	var work []string
	if err := s.files(ctx, gitDir, rel, &own); err != nil {
		work = append(work, "could not be checked ("+err.Error()+")")
	} else if own.Dirty() {
		work = append(work, text.Count(len(own.Changed)+len(own.Untracked), "uncommitted file"))
	}
	s.history(ctx, gitDir, rel, work)
	return ctx.Err()
}

// unsure notes something that is probably, but not provably, elsewhere too.
func (s *survey) unsure(rel string) {
	s.report.Ignored = append(s.report.Ignored, rel)
	s.doubts++
}

// history adds what a nested git directory holds to the work found in its files.
func (s *survey) history(ctx context.Context, gitDir, name string, work []string) {
	s.seen[gitDir] = true
	if s.goesWithUs(gitDir) {
		paused, pausedErr := s.Repo.Paused(ctx, gitDir)
		loose, total, err := s.Repo.Unpushed(ctx, gitDir)
		switch err = errors.Join(pausedErr, err); {
		case err != nil:
			work = append(work, "could not be checked ("+err.Error()+")")
		case loose > 0:
			work = append(work, text.Count(loose, "unpushed commit"))
		case total > 0:
			s.unsure(name + "/")
		}
		if paused != "" {
			work = append(work, "a paused "+paused)
		}
		if linked, _ := disk.List(filepath.Join(gitDir, "worktrees")); len(linked) > 0 {
			work = append(work, text.Count(len(linked), "worktree")+" of its own")
		}
	}
	if len(work) > 0 {
		s.report.Repos = append(s.report.Repos, Repo{name, strings.Join(work, ", ")})
	}
}

// stored inspects a git directory that has no files checked out.
func (s *survey) stored(ctx context.Context, gitDir, name string) error {
	if !s.seen[gitDir] {
		s.history(ctx, gitDir, name, nil)
	}
	return ctx.Err()
}

// storedModules inspects the submodule repositories below an admin directory.
// They outlive "git submodule deinit", and die with the worktree.
func (s *survey) storedModules(ctx context.Context, dir string) error {
	modules, err := Modules(dir)
	for _, gitDir := range modules {
		name, _ := disk.Below(dir, gitDir)
		if err := s.stored(ctx, gitDir, name); err != nil {
			return err
		}
	}
	return err
}

// Modules lists the git directories below a "modules" folder, at any depth.
func Modules(dir string) ([]string, error) {
	names, err := disk.List(dir)
	var found []string
	for _, name := range names {
		below := filepath.Join(dir, name)
		if isGitDir(below) {
			found = append(found, below)
			below = filepath.Join(below, "modules")
		}
		more, err := Modules(below)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, err
}
