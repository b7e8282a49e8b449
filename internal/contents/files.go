package contents

import (
	"bytes"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
)

// files inspects the work tree at dir ("" for the worktree itself). Changes go
// to into; nested repositories and ignored files go to the survey's report.
func (s *survey) files(ctx context.Context, gitDir, dir string, into *Report) error {
	g := s.Repo.Pinned(gitDir, s.abs(dir))
	status, index, err := s.read(ctx, g, gitDir, dir == "")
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
		if rel := path.Join(dir, folder); !s.Quick && disk.Exists(s.abs(rel)+"/.git") {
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

func (s *survey) read(ctx context.Context, g git.Git, gitDir string, top bool) (git.Status, []git.IndexEntry, error) {
	opts := git.StatusOptions{Ignored: !s.Quick, OneThread: s.Pooled, Submodules: "dirty"}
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
	index, read := git.IndexOutline(gitDir, len(status.Head))
	if !read {
		index, err = g.Index(ctx)
	}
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
