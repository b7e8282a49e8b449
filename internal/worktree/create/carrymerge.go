package create

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/tempdir"
	"github.com/activework/activework/internal/sys/text"
)

// splitByOverlap separates the paths that no change touches from the paths that one does. A change also touches a path
// if one of them is a file where the other needs a folder.
func splitByOverlap(paths []string, changes []git.Change) (apart, overlapping []string) {
	files, folders := map[string]bool{}, map[string]bool{}
	for _, change := range changes {
		files[change.Path] = true
		for above := path.Dir(change.Path); above != "."; above = path.Dir(above) {
			folders[above] = true
		}
	}
	for _, each := range paths {
		overlaps := folders[each]
		for at := each; at != "."; at = path.Dir(at) {
			overlaps = overlaps || files[at]
		}
		if overlaps {
			overlapping = append(overlapping, each)
		} else {
			apart = append(apart, each)
		}
	}
	return apart, overlapping
}

// mergeOverlapping merges the work on some paths with the base, and adds the result to an edit. The base differs from
// the source's HEAD at these paths. As in sync, the staged work and the files on disk are merged separately.
func (c *carrying) mergeOverlapping(ctx context.Context, edit *checkpoint.Edit, paths []string, base string) error {
	if len(paths) == 0 {
		return nil
	}
	temp, err := tempdir.New()
	if err != nil {
		return fmt.Errorf("make a temporary folder for the uncommitted work: %w", err)
	}
	defer temp.Remove()
	g := c.w.Repo.Pinned(c.From.Admin, c.From.Path)
	entries := slices.DeleteFunc(slices.Clone(c.saved.Index), func(entry git.IndexEntry) bool {
		return entry.IntentToAdd || !slices.Contains(paths, entry.Path)
	})
	staged, err := g.TreeWithEntries(ctx, c.saved.Head, paths, entries, filepath.Join(temp.Path, "staged"))
	if err != nil {
		return fmt.Errorf("read the staged changes: %w", err)
	}
	onDisk, err := g.TreeWithFiles(ctx, c.saved.Head, paths, filepath.Join(temp.Path, "files"))
	if err != nil {
		return fmt.Errorf("read the uncommitted changes: %w", err)
	}
	if err := c.mergeOnto(ctx, base, staged, edit.Stage); err != nil {
		return err
	}
	if err := c.mergeOnto(ctx, base, onDisk, edit.CheckOut); err != nil {
		return err
	}
	edit.CopyIntentsToAdd(c.saved, paths) // A tree cannot hold the marks of "git add -N", so the merges have dropped them.
	return nil
}

// mergeOnto moves the changes in a tree from the source's HEAD to base, and passes each resulting change to apply.
func (c *carrying) mergeOnto(ctx context.Context, base, tree string, apply func(path string, version git.Version)) error {
	replayer := c.w.Repo.NewReplayer(base)
	defer replayer.Close()
	carried, err := replayer.Carry(ctx, tree, git.Span{From: c.saved.Head, To: base})
	if conflict, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		return problem.New(problem.Failed, problem.Conflict, "the uncommitted work conflicts with the base in %s, so nothing was changed", text.FirstFew(conflict.Files)).
			Hint(c.startFromSource())
	}
	if err != nil {
		return fmt.Errorf("merge the uncommitted work with the base: %w", err)
	}
	changes, err := c.w.Repo.Changes(ctx, base, carried.To)
	if err != nil {
		return fmt.Errorf("list the merged changes: %w", err)
	}
	for _, change := range changes {
		apply(change.Path, change.New)
	}
	return nil
}

// startFromSource suggests the base that the work cannot conflict with.
func (c *carrying) startFromSource() problem.Hint {
	if c.From.Branch == "" {
		return problem.Again("start from this checkout's detached HEAD", "worktree", c.Name, "--base="+text.ShortID(c.saved.Head))
	}
	return problem.Again("start from this checkout's commit", "worktree", c.Name, "--base="+c.From.Branch)
}
