// Package contents finds everything in a worktree that exists nowhere else,
// including the kinds that a clean git status hides.
package contents

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/text"
)

// Report is what a worktree holds. Paths are relative to it.
type Report struct {
	// Head is the commit checked out, or "" on a branch with no commits.
	Head string
	// Changed lists staged and unstaged changes to tracked files.
	Changed   []string
	Untracked []string
	// Paused names an unfinished rebase, merge or the like.
	Paused string
	// Unheld counts the commits that only this worktree refers to.
	Unheld int
	// Repos are nested clones and submodules with work of their own.
	Repos []Repo
	// Worktrees are other repositories' worktrees inside this one.
	Worktrees []string
	// Ignored lists what is worth saving but does not block a removal.
	Ignored []string
	// Filtered lists files that a checkout would not reproduce, and LeftBehind
	// commits that only the worktree's reflog holds. They do not block either.
	Filtered, LeftBehind []string
	// Disposable lists the folders that a thorough inspection found safe to delete.
	Disposable []string
}

// Repo is a nested repository and the work in it.
type Repo struct{ Path, Work string }

// Dirty reports whether there are uncommitted or untracked files.
func (r *Report) Dirty() bool { return len(r.Changed)+len(r.Untracked) > 0 }

// Unique describes, a phrase for each kind, what deleting the worktree would destroy.
func (r *Report) Unique() []string {
	var phrases []string
	list := func(paths []string, noun string) {
		if len(paths) > 0 {
			phrases = append(phrases, fmt.Sprintf("%s (%s)", text.Count(len(paths), noun), text.Some(paths)))
		}
	}
	list(r.Changed, "changed file")
	list(r.Untracked, "untracked file")
	list(r.Ignored, "ignored file")
	list(r.Filtered, "filtered file")
	list(r.LeftBehind, "abandoned commit")
	list(r.Worktrees, "nested worktree")
	if r.Paused != "" {
		phrases = append(phrases, "a paused "+r.Paused)
	}
	if r.Unheld > 0 {
		phrases = append(phrases, text.Count(r.Unheld, "commit")+" on no branch")
	}
	for _, repo := range r.Repos {
		phrases = append(phrases, "the repository in "+repo.Path+" ("+repo.Work+")")
	}
	return phrases
}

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
	// Quick leaves out ignored files, and any repository among them.
	Quick bool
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

// files inspects the work tree at dir ("" for the worktree itself). Changes go
// to into; nested repositories and ignored files go to the survey's report.
func (s *survey) files(ctx context.Context, gitDir, dir string, into *Report) error {
	g := s.Repo.Pinned(gitDir, s.abs(dir))
	status, index, err := s.read(ctx, g, dir == "")
	if err != nil {
		return err
	}
	hidden, err := s.hiddenEdits(ctx, g, dir, index)
	if err != nil {
		return err
	}
	into.Head, into.Untracked = status.Head, status.Untracked
	into.Changed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(status.Staged, status.Edited, status.Deleted, hidden))))

	// Git never mentions a repository that was started inside a tracked folder.
	used := usedFolders(index, status.Untracked)
	for folder := range used {
		if rel := path.Join(dir, folder); disk.Exists(s.abs(rel) + "/.git") {
			if err := s.nested(ctx, rel); err != nil {
				return err
			}
		}
	}
	for _, entry := range index {
		if entry.Mode == git.ModeSubmodule {
			if err := s.submodule(ctx, path.Join(dir, entry.Path), into); err != nil {
				return err
			}
		}
	}
	if s.Thorough {
		if err := s.filtered(ctx, g, dir); err != nil {
			return err
		}
	}
	return s.ignored(ctx, g, dir, status.Ignored, used)
}

func (s *survey) read(ctx context.Context, g git.Git, top bool) (git.Status, []git.IndexEntry, error) {
	opts := git.StatusOptions{Ignored: !s.Quick, Submodules: "dirty"}
	moved := s.target.Moved
	if moved != nil {
		opts.Submodules = "all"
	}
	status, err := g.Status(ctx, opts)
	if err != nil {
		return status, nil, err
	}
	if top && moved != nil && moved.Head != "" && status.Head != moved.Head {
		status.Head = moved.Head
		if status.Staged, err = g.StagedSince(ctx, moved.Head); err != nil {
			return status, nil, err
		}
	}
	if moved != nil && moved.Partial {
		status.Deleted = nil
	}
	index, err := g.Index(ctx)
	return status, index, err
}

// hiddenEdits finds changes to files marked assume-unchanged or skip-worktree.
func (s *survey) hiddenEdits(ctx context.Context, g git.Git, dir string, index []git.IndexEntry) ([]string, error) {
	var marked []git.IndexEntry
	for _, entry := range index {
		// A sparse checkout leaves files out by marking them skip-worktree.
		if entry.Mode != git.ModeSubmodule && (entry.SkipWorktree && disk.Exists(s.abs(path.Join(dir, entry.Path))) ||
			entry.AssumeUnchanged && !entry.SkipWorktree) {
			marked = append(marked, entry)
		}
	}
	if len(marked) == 0 {
		return nil, nil
	}
	return g.Differing(ctx, marked)
}

// filtered finds files that hold more than git keeps of them, because a clean
// filter strips something, such as a notebook's output.
func (s *survey) filtered(ctx context.Context, g git.Git, dir string) error {
	entries, err := g.Filtered(ctx)
	for _, entry := range entries {
		rel := path.Join(dir, entry.Path)
		if info, err := os.Lstat(s.abs(rel)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		have, readErr := os.ReadFile(s.abs(rel))
		if want, err := g.CheckedOut(ctx, entry.OID, entry.Path); err != nil || readErr != nil || !bytes.Equal(have, want) {
			s.report.Filtered = append(s.report.Filtered, rel)
		}
	}
	return err
}

// usedFolders returns the folders that hold something git does not ignore.
func usedFolders(index []git.IndexEntry, untracked []string) map[string]bool {
	used := map[string]bool{}
	add := func(file string) {
		for end := strings.LastIndexByte(file, '/'); end > 0 && !used[file[:end]]; end = strings.LastIndexByte(file[:end], '/') {
			used[file[:end]] = true
		}
	}
	for _, entry := range index {
		add(entry.Path)
	}
	for _, file := range untracked {
		add(file)
	}
	return used
}

func (s *survey) submodule(ctx context.Context, rel string, into *Report) error {
	if info, err := os.Lstat(s.abs(rel)); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // Git status has reported whatever became of the folder.
	}
	names, err := disk.List(s.abs(rel))
	if slices.Contains(names, ".git") {
		return s.nested(ctx, rel)
	}
	// Git does not look into the folder of a submodule that is not checked out.
	for _, name := range names {
		into.Untracked = append(into.Untracked, path.Join(rel, name))
	}
	return err
}
