package spare

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/contents"
)

// Discard deletes a spare, and reports whether it did. A spare stays if a worktree is taking it. It
// also stays if someone's work may be in it, and then Kept says why.
func (s *Spare) Discard(ctx context.Context) (bool, error) {
	leased, err := s.tryLease()
	if leased == nil {
		return false, err
	}
	defer leased.Release()
	shell.Stop(ctx, 0, s.Mark()) // A killed command may have left processes running in the spare.
	if s.belongsToAnotherRepository() {
		return true, disk.RemoveTree(s.dir())
	}
	why := s.ReasonToKeep(ctx)
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	if why != nil {
		return false, s.keep(why)
	}
	if !disk.Exists(s.file(sealFile)) { // The process that was making it was killed.
		if err := s.replacePathInRepo(ctx); err != nil {
			return false, err
		}
	}
	return true, s.delete()
}

func (s *Spare) belongsToAnotherRepository() bool {
	admin, err := git.ReadGitFile(s.Path())
	return err == nil && admin != s.admin() && disk.Exists(admin)
}

func (s *Spare) keep(why *Reason) error {
	s.Kept = why
	return s.save()
}

// delete removes the files first, so that no folder is ever left without its record.
func (s *Spare) delete() error {
	if err := disk.RemoveTree(s.Path()); err != nil {
		return fmt.Errorf("delete a spare's files: %w", err)
	}
	s.pool.Step("spare deleted")
	return disk.RemoveTree(s.dir())
}

// ReasonToKeep says why the spare must not be deleted, or is nil.
func (s *Spare) ReasonToKeep(ctx context.Context) *Reason {
	if !disk.Exists(s.Path()) {
		return nil
	}
	if why := s.reasonIfInUse(ctx); why != nil {
		return why
	}
	files, filesErr := s.findWork(ctx)
	inGit, gitErr := s.findWorkInGit(ctx)
	work, err := append(files, inGit...), errors.Join(filesErr, gitErr)
	switch {
	case err != nil:
		return &Reason{Code: problem.Unverified, Detail: fmt.Sprintf("it could not be checked: %v", err)}
	case len(work) > 0:
		return &Reason{Code: problem.Dirty, Detail: "it may hold someone's work: " + text.FirstFew(work)}
	}
	return nil
}

// reasonIfInUse returns a reason to keep the spare if a process uses it, or if the processes cannot be listed.
func (s *Spare) reasonIfInUse(ctx context.Context) *Reason {
	users, err := occupancy.Scan(ctx, []string{s.Path()})
	if err != nil {
		return &Reason{Code: problem.Unverified, Detail: fmt.Sprintf("its processes could not be listed: %v", err)}
	}
	if inside := users[s.Path()]; len(inside) > 0 {
		return &Reason{Code: problem.InUse, Detail: fmt.Sprintf("%s (pid %d) is in it", inside[0].Command, inside[0].PID)}
	}
	return nil
}

// findWork lists the files that have changed since the seal, and that git could not restore.
func (s *Spare) findWork(ctx context.Context) ([]string, error) {
	unsealed, err := s.unsealedFiles()
	if err != nil || len(unsealed) == 0 {
		return nil, err
	}
	if s.Commit == "" {
		return unsealed, nil
	}
	unique, err := s.uniquePaths(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(unsealed, func(file string) bool {
		holdsFile := func(path string) bool { return strings.HasPrefix(file+"/", strings.TrimSuffix(path, "/")+"/") }
		return !slices.ContainsFunc(unique, holdsFile)
	}), nil
}

// findWorkInGit lists what someone has committed or staged in a finished spare.
// Git does not know the spare, so git gc may prune such a commit unless someone puts it on a branch.
func (s *Spare) findWorkInGit(ctx context.Context) ([]string, error) {
	sealed := s.readSeal().Admin
	if len(sealed) == 0 || s.TakenFor != "" || unchanged(s.admin(), sealed) {
		return nil, nil
	}
	moves, _ := s.pool.Repo.HeadLog(ctx, s.admin()) // If the reflog is too damaged to read, keeping it would save nothing.
	var tips, work []string
	for _, move := range moves {
		tips = append(tips, move.OID)
	}
	own, err := s.pool.Repo.Log(ctx, tips, []string{s.Commit})
	for _, commit := range own {
		work = append(work, "the commit "+text.ShortID(commit.OID))
	}
	if disk.Exists(s.file("git/index")) {
		staged, _ := s.git().StagedSince(ctx, s.Commit) // Nor would keeping a damaged index.
		work = append(work, staged...)
	}
	return work, err
}

// uniquePaths lists the files and folders that a removal would rescue if the spare were a worktree.
func (s *Spare) uniquePaths(ctx context.Context) ([]string, error) {
	commit := s.Commit
	if s.TakenFor != "" {
		commit = s.TakenFor
	}
	if !disk.Exists(s.file("git/index")) { // The checkout was cut short.
		if err := disk.Remove(s.file("git/index.lock")); err != nil {
			return nil, err
		}
		if err := s.git().ReadTree(ctx, commit); err != nil {
			return nil, err
		}
	}
	inspector := contents.Inspector{Repo: s.pool.Repo, Disposable: s.pool.Disposable, Thorough: true}
	origin := &contents.BeforeMove{Admin: s.admin(), Path: s.Path(), Head: commit, Partial: true}
	report, err := inspector.Inspect(ctx, contents.Target{Admin: s.admin(), Path: s.Path(), Detached: true, Moved: origin})
	if err != nil {
		return nil, err
	}
	paths := slices.Concat(report.Changed, report.Untracked, report.Ignored, report.Filtered, report.Worktrees)
	for _, repo := range report.Repos {
		paths = append(paths, repo.Path)
	}
	return paths, nil
}
