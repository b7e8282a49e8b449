// Package contents finds everything in a worktree that exists nowhere else,
// including the kinds that a clean git status hides.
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
	Moved *Origin
}

// Origin is a worktree as it was before it was moved aside. Its branch may be
// gone since, and the pointers of its submodules lead to the old places.
type Origin struct {
	// Admin and Path are where its git directory and its files were.
	Admin, Path string
	// Head is the commit that it had checked out.
	Head string
	// Partial means that it was never fully checked out: absent files are no edits.
	Partial bool
}

// Inspector inspects the worktrees of one repository.
type Inspector struct {
	Repo *git.Repo
	// Disposable holds the user's patterns for IsDisposable.
	Disposable []string
	// Thorough also searches disposable folders for repositories, which is slow,
	// and opens up the read-only ones. It is for worktrees that were moved aside.
	Thorough bool
	// Quick leaves out ignored files, and repositories that git does not mention.
	Quick bool
	// Pooled says that many worktrees are inspected at once, so each gets one thread.
	Pooled bool
}

// Inspect reports on a worktree. It takes no lock.
func (in Inspector) Inspect(ctx context.Context, target Target) (*Report, error) {
	paused, err := in.Repo.Paused(ctx, target.Admin)
	if err != nil {
		return nil, err
	}
	s := &survey{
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

// survey is one inspection. Paths named rel are relative to the worktree, with
// forward slashes.
type survey struct {
	Inspector
	target Target
	report *Report
	// The nested work trees and disposable folders inspected so far, by rel.
	seenWorkTrees, seenDisposable map[string]bool
	// seenGitDirs holds the git directories inspected so far, by absolute path.
	seenGitDirs map[string]bool
	// doubts counts the calls of saveInDoubt.
	doubts int
}

func (s *survey) abs(rel string) string { return filepath.Join(s.target.Path, filepath.FromSlash(rel)) }

// adminHas reports whether a path exists in the worktree's admin directory.
func (s *survey) adminHas(name string) bool { return disk.Exists(filepath.Join(s.target.Admin, name)) }

// inspectIndexOnly finds the staged changes of a worktree whose files are gone.
func (s *survey) inspectIndexOnly(ctx context.Context) error {
	g := s.Repo.Admin(s.target.Admin)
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
func (s *survey) head(ctx context.Context, g git.Git) (string, error) {
	if s.target.Moved != nil {
		return s.target.Moved.Head, nil
	}
	return g.Commit(ctx, "HEAD")
}

// inspectCommits finds the commits that no branch or tag holds.
func (s *survey) inspectCommits(ctx context.Context) error {
	if s.target.Moved != nil {
		return nil // The branches that held them may have gone in the same removal.
	}
	g := s.Repo.Admin(s.target.Admin)
	tips, err := s.privateTips(ctx, g)
	if err != nil {
		return err
	}
	if len(tips) > 0 {
		s.report.Unheld, err = g.Unheld(ctx, tips, nil)
	}
	return err
}

// privateTips returns the commits of a detached HEAD, and of the refs that
// belong to this worktree alone.
func (s *survey) privateTips(ctx context.Context, g git.Git) ([]string, error) {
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
