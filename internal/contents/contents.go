// Package contents finds everything in a worktree that exists nowhere else,
// including the kinds that a clean git status hides.
package contents

import (
	"context"
	"path/filepath"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/text"
)

// Target is a worktree to inspect.
type Target struct {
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
	Admin, Path, Head string
	// Partial means that it was never fully checked out: absent files are no edits.
	Partial bool
}

// Inspector inspects the worktrees of one repository.
type Inspector struct {
	Repo       *git.Repo
	Disposable []string
	// Thorough also searches disposable folders for repositories, which is slow,
	// and opens up the read-only ones. It is for worktrees that were moved aside.
	Thorough bool
	// Quick leaves out ignored files, and repositories that git does not mention.
	Quick bool
	// Pooled says that many worktrees are inspected at once.
	Pooled bool
}

// Inspect reports on a worktree. It takes no lock.
func (in Inspector) Inspect(ctx context.Context, target Target) (*Report, error) {
	s := &survey{Inspector: in, target: target, report: new(Report), seen: map[string]bool{}}
	var err error
	if s.report.Paused, err = in.Repo.Paused(ctx, target.Admin); err != nil {
		return nil, err
	}
	if target.Path == "" {
		err = s.indexOnly(ctx)
	} else {
		err = s.files(ctx, target.Admin, "", s.report)
	}
	if err == nil {
		err = s.commits(ctx)
	}
	if err == nil {
		err = s.storedModules(ctx, filepath.Join(target.Admin, "modules"))
	}
	return s.report, err
}

// survey is one inspection.
type survey struct {
	Inspector
	target Target
	report *Report
	// seen holds the folders and git directories inspected so far.
	seen map[string]bool
	// doubts counts the calls of unsure.
	doubts int
}

func (s *survey) abs(rel string) string { return filepath.Join(s.target.Path, filepath.FromSlash(rel)) }

func (s *survey) indexOnly(ctx context.Context) (err error) {
	g := s.Repo.Admin(s.target.Admin)
	if s.target.Moved != nil {
		s.report.Head = s.target.Moved.Head
	} else if s.report.Head, err = g.Commit(ctx, "HEAD"); err != nil {
		return err
	}
	if !disk.Exists(filepath.Join(s.target.Admin, "index")) {
		return nil
	}
	if s.report.Head != "" {
		s.report.Changed, err = g.StagedSince(ctx, s.report.Head)
		return err
	}
	index, err := g.Index(ctx)
	for _, entry := range index {
		s.report.Changed = append(s.report.Changed, entry.Path)
	}
	return err
}

// commits counts those that only HEAD or a ref private to the worktree holds.
func (s *survey) commits(ctx context.Context) error {
	if s.target.Moved != nil {
		return nil // The branches that held them may have gone in the same removal.
	}
	g := s.Repo.Admin(s.target.Admin)
	var tips []string
	if s.target.Detached && s.report.Head != "" {
		tips = append(tips, s.report.Head)
	}
	if disk.Exists(filepath.Join(s.target.Admin, "refs", "worktree")) || disk.Exists(filepath.Join(s.target.Admin, "reftable")) {
		private, err := g.Refs(ctx, "refs/worktree/")
		if err != nil {
			return err
		}
		for _, ref := range private {
			tips = append(tips, ref.OID)
		}
	}
	var err error
	if len(tips) > 0 {
		s.report.Unheld, err = g.Unheld(ctx, tips, nil)
	}
	if err != nil || s.Quick {
		return err
	}
	left, err := s.Repo.LeftBehind(ctx, s.target.Admin)
	for _, commit := range left {
		// One that git has pruned by now is past saving.
		if unheld, _ := g.Unheld(ctx, []string{commit}, nil); unheld > 0 {
			s.report.LeftBehind = append(s.report.LeftBehind, text.Short(commit))
		}
	}
	return err
}
