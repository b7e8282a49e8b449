// Package contents finds everything in a worktree that exists nowhere else, including what a clean git
// status hides: ignored files, nested repositories and commits on no branch. It also knows which
// folders are disposable, such as node_modules.
//
// Start reading at Inspector.Inspect, which returns a Report. IsDisposable is in generated.go.
package contents

import (
	"context"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Target is a worktree to inspect.
type Target struct {
	// Admin is its own git directory, below .git/worktrees.
	Admin string
	// Path is "" when the files are gone and only the admin directory is left.
	Path string
	// Detached is set when HEAD is on no branch.
	Detached bool
	// Moved is set once the worktree has been moved aside.
	Moved *BeforeMove
}

// BeforeMove describes a worktree as it was before a removal moved it aside. Its branch may have been
// deleted since, and the .git files of its submodules still point to the old places.
type BeforeMove struct {
	// Admin and Path are where its git directory and its files were.
	Admin, Path string
	// Head is the commit that it had checked out.
	Head string
	// Partial means that the checkout never finished, so a missing file does not count as a deletion.
	Partial bool
}

// Inspector inspects the worktrees of one repository.
type Inspector struct {
	Repo *git.Repo
	// Disposable holds the user's patterns for IsDisposable.
	Disposable []string
	// Thorough also searches disposable folders for repositories, which is slow, and makes read-only
	// folders in them writable. It is for worktrees that were moved aside.
	Thorough bool
	// Quick skips ignored files, and the nested repositories that git status does not list.
	Quick bool
	// OneThread limits git to one thread. Set it when many worktrees are inspected at once.
	OneThread bool
}

// Inspect reports on a worktree. It takes no lock.
func (in Inspector) Inspect(ctx context.Context, target Target) (*Report, error) {
	paused, err := in.Repo.PausedOperation(ctx, target.Admin)
	if err != nil {
		return nil, err
	}
	s := &inspection{
		Inspector:      in,
		target:         target,
		report:         &Report{Paused: paused},
		seenWorkTrees:  map[string]bool{},
		seenGitDirs:    map[string]bool{},
		seenDisposable: map[string]bool{},
	}
	if target.Path == "" {
		err = s.inspectIndexOnly(ctx)
	} else {
		err = s.inspectWorkTree(ctx, target.Admin, "", s.report)
	}
	if err != nil {
		return nil, err
	}
	if err := s.inspectCommits(ctx); err != nil {
		return nil, err
	}
	if err := s.inspectStoredModules(ctx); err != nil {
		return nil, err
	}
	return s.report, nil
}

// inspection is one call of Inspect. Paths named rel are relative to the worktree, with forward slashes.
type inspection struct {
	Inspector
	target Target
	report *Report
	// The nested work trees and disposable folders inspected so far, by rel.
	seenWorkTrees, seenDisposable map[string]bool
	// seenGitDirs has the git directories inspected so far, by absolute path.
	seenGitDirs map[string]bool
	// doubts counts the calls of saveInDoubt.
	doubts int
}

func (s *inspection) abs(rel string) string {
	return filepath.Join(s.target.Path, filepath.FromSlash(rel))
}

// adminHas reports whether a path exists in the worktree's admin directory.
func (s *inspection) adminHas(name string) bool {
	return disk.Exists(filepath.Join(s.target.Admin, name))
}

// inspectIndexOnly finds the staged changes of a worktree whose files are gone.
func (s *inspection) inspectIndexOnly(ctx context.Context) error {
	g := s.Repo.InGitDir(s.target.Admin)
	head, err := s.head(ctx, g)
	if err != nil {
		return err
	}
	s.report.Head = head
	if !s.adminHas("index") {
		return nil
	}
	if head != "" {
		s.report.Changed, err = g.StagedSince(ctx, head)
		return err
	}
	// Before the first commit, everything in the index is a change.
	index, err := g.Index(ctx)
	if err != nil {
		return err
	}
	for _, entry := range index {
		s.report.Changed = append(s.report.Changed, entry.Path)
	}
	return nil
}

// head returns the commit that the worktree has checked out, or had when it was moved.
func (s *inspection) head(ctx context.Context, g git.Git) (string, error) {
	if s.target.Moved != nil {
		return s.target.Moved.Head, nil
	}
	return g.ResolveCommit(ctx, "HEAD")
}

// inspectCommits counts the commits that are on no branch or tag.
func (s *inspection) inspectCommits(ctx context.Context) error {
	if s.target.Moved != nil {
		return nil // The same removal may have deleted the branch, so its commits would be counted.
	}
	g := s.Repo.InGitDir(s.target.Admin)
	tips, err := s.privateTips(ctx, g)
	if err != nil {
		return err
	}
	if len(tips) > 0 {
		s.report.CommitsOnNoBranch, err = g.CountUnreferenced(ctx, tips, nil)
	}
	return err
}

// privateTips returns the commits of a detached HEAD, and of the refs that
// belong to this worktree alone.
func (s *inspection) privateTips(ctx context.Context, g git.Git) ([]string, error) {
	var tips []string
	if s.target.Detached && s.report.Head != "" {
		tips = append(tips, s.report.Head)
	}
	mayHaveRefs := s.adminHas("refs/worktree") || s.adminHas("reftable")
	if !mayHaveRefs {
		return tips, nil
	}
	refs, err := g.Refs(ctx, "refs/worktree/")
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		tips = append(tips, ref.OID)
	}
	return tips, nil
}
