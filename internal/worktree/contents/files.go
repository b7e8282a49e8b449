package contents

import (
	"bytes"
	"context"
	"os"
	"path"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// inspectWorkTree inspects the work tree at dir, which is "" for the worktree itself. Changed and
// untracked files go into changes. Nested repositories and ignored files always go into s.report.
func (s *inspection) inspectWorkTree(ctx context.Context, gitDir, dir string, changes *Report) error {
	g := s.Repo.Pinned(gitDir, s.abs(dir))
	status, outline, err := s.readStatusAndOutline(ctx, g, gitDir, dir)
	if err != nil {
		return err
	}
	index := outline.index
	hidden, err := s.hiddenEdits(ctx, g, dir, index)
	if err != nil {
		return err
	}
	changed := slices.Concat(status.Staged, status.Edited, status.Deleted, hidden)
	slices.Sort(changed)
	changes.Head = status.Head
	changes.Changed = slices.Compact(changed)
	changes.Untracked = status.Untracked

	for _, rel := range outline.repos {
		if err := s.inspectNested(ctx, rel); err != nil {
			return err
		}
	}
	for _, entry := range index {
		if entry.Mode != git.ModeSubmodule {
			continue
		}
		if err := s.inspectSubmodule(ctx, path.Join(dir, entry.Path), changes); err != nil {
			return err
		}
	}
	if s.Thorough {
		if err := s.inspectFiltered(ctx, g, dir); err != nil {
			return err
		}
	}
	return s.inspectIgnored(ctx, g, dir, status.Ignored, outline.used)
}

// readStatus runs git status for the work tree at dir. For a worktree that was
// moved aside, it corrects for what has changed around it since.
func (s *inspection) readStatus(ctx context.Context, g git.Git, dir string) (git.Status, error) {
	opts := git.StatusOptions{Ignored: !s.Quick, OneThread: s.OneThread, Submodules: "dirty"}
	moved := s.target.Moved
	if moved == nil {
		return g.Status(ctx, opts)
	}

	opts.Submodules = "all" // Their .git files point to the old place, so git must skip them.
	status, err := g.Status(ctx, opts)
	if err != nil {
		return git.Status{}, err
	}
	// The worktree's branch may have moved on, or be gone.
	if dir == "" && moved.Head != "" && status.Head != moved.Head {
		status.Head = moved.Head
		status.Staged, err = g.StagedSince(ctx, moved.Head)
		if err != nil {
			return git.Status{}, err
		}
	}
	if moved.Partial {
		status.Deleted = nil
	}
	return status, nil
}

// readIndex lists the index, without starting git where that is possible.
func readIndex(ctx context.Context, g git.Git, gitDir string, oidLength int) ([]git.IndexEntry, error) {
	if index, ok := git.IndexOutline(gitDir, oidLength); ok {
		return index, nil
	}
	return g.Index(ctx)
}

// hiddenEdits finds changes to files marked assume-unchanged or skip-worktree.
func (s *inspection) hiddenEdits(ctx context.Context, g git.Git, dir string, index []git.IndexEntry) ([]string, error) {
	var marked []git.IndexEntry
	for _, entry := range index {
		if s.mayHideEdit(dir, entry) {
			marked = append(marked, entry)
		}
	}
	if len(marked) == 0 {
		return nil, nil
	}
	return g.DifferingFiles(ctx, marked)
}

func (s *inspection) mayHideEdit(dir string, entry git.IndexEntry) bool {
	switch {
	case entry.Mode == git.ModeSubmodule:
		return false
	case entry.SkipWorktree:
		// A sparse checkout sets this bit on the files that it omits. A missing file is then no edit.
		return disk.Exists(s.abs(path.Join(dir, entry.Path)))
	}
	return entry.AssumeUnchanged
}

// inspectFiltered finds files that have more in them than git stores, because a clean filter strips
// something, such as a notebook's output.
func (s *inspection) inspectFiltered(ctx context.Context, g git.Git, dir string) error {
	entries, err := g.Filtered(ctx)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		rel := path.Join(dir, entry.Path)
		info, err := os.Lstat(s.abs(rel))
		if err != nil || !info.Mode().IsRegular() {
			continue // Git status has reported whatever became of the file.
		}
		if !checkoutReproduces(ctx, g, entry, s.abs(rel)) {
			s.report.Filtered = append(s.report.Filtered, rel)
		}
	}
	return nil
}

// checkoutReproduces reports whether checking out entry gives exactly the bytes of file. An error counts as no.
func checkoutReproduces(ctx context.Context, g git.Git, entry git.IndexEntry, file string) bool {
	onDisk, err := os.ReadFile(file)
	if err != nil {
		return false
	}
	checkedOut, err := g.CheckedOut(ctx, entry.OID, entry.Path)
	if err != nil {
		return false
	}
	return bytes.Equal(onDisk, checkedOut)
}

// inspectSubmodule inspects a submodule's folder, whether it is checked out or not.
func (s *inspection) inspectSubmodule(ctx context.Context, rel string, changes *Report) error {
	info, err := os.Lstat(s.abs(rel))
	if err != nil || !info.IsDir() {
		return nil //nolint:nilerr // Git status has reported whatever became of the folder.
	}
	names, err := disk.List(s.abs(rel))
	if err != nil {
		return err
	}
	if slices.Contains(names, ".git") {
		return s.inspectNested(ctx, rel)
	}
	// Git does not look into the folder of a submodule that is not checked out.
	for _, name := range names {
		changes.Untracked = append(changes.Untracked, path.Join(rel, name))
	}
	return nil
}
