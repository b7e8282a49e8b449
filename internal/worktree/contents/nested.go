package contents

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

func isGitDir(dir string) bool {
	for _, name := range []string{"HEAD", "refs", "objects"} {
		if !disk.Exists(filepath.Join(dir, name)) {
			return false
		}
	}
	return true
}

// gitDirOf finds the git directory of the nested work tree at rel.
func (s *inspection) gitDirOf(rel string) (string, error) {
	pointer, err := git.GitFileTarget(s.abs(rel))
	if errors.Is(err, git.ErrNoGitFile) {
		return disk.Real(s.abs(rel) + "/.git"), nil
	}
	if err != nil {
		return "", err
	}
	moved := s.target.Moved
	if moved == nil {
		return disk.Real(disk.Abs(s.abs(rel), pointer)), nil
	}

	// The pointer was written before the move, and its target may have moved too.
	oldGitDir := disk.Abs(filepath.Join(moved.Path, rel), pointer)
	if below, ok := disk.Below(moved.Admin, oldGitDir); ok {
		return filepath.Join(s.target.Admin, below), nil
	}
	if below, ok := disk.Below(moved.Path, oldGitDir); ok {
		return s.abs(below), nil
	}
	return oldGitDir, nil
}

// deletedWithWorktree reports whether removing the worktree would delete a git directory.
func (s *inspection) deletedWithWorktree(gitDir string) bool {
	if disk.Within(s.target.Admin, gitDir) {
		return true
	}
	return s.target.Path != "" && disk.Within(s.target.Path, gitDir)
}

// inspectNested inspects a folder that has a ".git" of its own.
func (s *inspection) inspectNested(ctx context.Context, rel string) error {
	if s.seenWorkTrees[rel] {
		return nil
	}
	s.seenWorkTrees[rel] = true
	gitDir, err := s.gitDirOf(rel)
	if err != nil {
		return err
	}
	isLinkedWorktree := disk.Exists(filepath.Join(gitDir, "commondir"))
	if isLinkedWorktree && !s.deletedWithWorktree(gitDir) {
		s.report.Worktrees = append(s.report.Worktrees, rel)
		return nil
	}
	if !isLinkedWorktree && !isGitDir(gitDir) {
		// Some tools leave an empty ".git" file as a marker. Any other ".git" is saved, since we cannot tell what it is.
		if !isEmptyFile(s.abs(rel) + "/.git") {
			s.saveInDoubt(rel + "/.git")
		}
		return nil
	}

	var changes Report
	var work []string
	if err := s.inspectWorkTree(ctx, gitDir, rel, &changes); err != nil {
		work = append(work, couldNotCheck(err))
	} else if changes.Dirty() {
		work = append(work, text.Count(len(changes.Changed)+len(changes.Untracked), "uncommitted file"))
	}
	work = append(work, s.workInGitDir(ctx, gitDir, rel)...)
	s.reportRepo(rel, work)
	return ctx.Err()
}

func isEmptyFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Size() == 0
}

// couldNotCheck describes an error as if it were work, so that the repository is kept.
func couldNotCheck(err error) string { return "could not be checked (" + err.Error() + ")" }

// saveInDoubt reports a path that probably exists elsewhere too, although we cannot prove it. Like an
// ignored file, the path is saved and does not block a removal.
func (s *inspection) saveInDoubt(rel string) {
	s.report.Ignored = append(s.report.Ignored, rel)
	s.doubts++
}

// reportRepo reports a nested repository, if it has work.
func (s *inspection) reportRepo(name string, work []string) {
	if len(work) > 0 {
		s.report.Repos = append(s.report.Repos, Repo{Path: name, Work: strings.Join(work, ", ")})
	}
}

// workInGitDir describes what removing the worktree would destroy in a nested
// git directory, a phrase for each kind.
func (s *inspection) workInGitDir(ctx context.Context, gitDir, name string) []string {
	s.seenGitDirs[gitDir] = true
	if !s.deletedWithWorktree(gitDir) {
		return nil
	}
	var work []string
	paused, pausedErr := s.Repo.PausedOperation(ctx, gitDir)
	surelyUnpushed, maybeUnpushed, unpushedErr := s.Repo.CountUnpushed(ctx, gitDir)
	worktrees, worktreesErr := disk.List(filepath.Join(gitDir, "worktrees"))
	err := errors.Join(pausedErr, unpushedErr, worktreesErr)
	switch {
	case err != nil:
		work = append(work, couldNotCheck(err))
	case surelyUnpushed > 0:
		work = append(work, text.Count(surelyUnpushed, "unpushed commit"))
	case maybeUnpushed > 0:
		s.saveInDoubt(name + "/")
	}
	if paused != "" {
		work = append(work, "a paused "+paused)
	}
	if len(worktrees) > 0 {
		work = append(work, text.Count(len(worktrees), "worktree")+" of its own")
	}
	return work
}

// inspectGitDir inspects a git directory that has no files checked out.
func (s *inspection) inspectGitDir(ctx context.Context, gitDir, name string) error {
	if !s.seenGitDirs[gitDir] {
		work := s.workInGitDir(ctx, gitDir, name)
		s.reportRepo(name, work)
	}
	return ctx.Err()
}

// inspectStoredModules inspects the submodule repositories in the admin directory. "git submodule
// deinit" leaves them there, and removing the worktree deletes them.
func (s *inspection) inspectStoredModules(ctx context.Context) error {
	dir := filepath.Join(s.target.Admin, "modules")
	gitDirs, err := Modules(dir)
	if err != nil {
		return err
	}
	for _, gitDir := range gitDirs {
		name, _ := disk.Below(dir, gitDir)
		if err := s.inspectGitDir(ctx, gitDir, name); err != nil {
			return err
		}
	}
	return nil
}

// Modules lists the git directories below a "modules" folder, at any depth.
func Modules(dir string) ([]string, error) {
	names, err := disk.List(dir)
	if err != nil {
		return nil, err
	}
	var gitDirs []string
	for _, name := range names {
		// A submodule with slashes in its name lies some folders down.
		below := filepath.Join(dir, name)
		if isGitDir(below) {
			gitDirs = append(gitDirs, below)
			below = filepath.Join(below, "modules")
		}
		more, err := Modules(below)
		if err != nil {
			return nil, err
		}
		gitDirs = append(gitDirs, more...)
	}
	return gitDirs, nil
}
