package conflicts

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// changes is what a side has done since some commit. Both lists are sorted.
type changes struct {
	// files were added, edited or deleted. A renamed file is here under both names.
	files []string
	// removedFolders have no file left in them. Git may treat such a folder as renamed.
	removedFolders []string
}

func (c changes) plus(more changes) changes {
	return changes{files: union(c.files, more.files), removedFolders: union(c.removedFolders, more.removedFolders)}
}

// overlap is where the changes of two sides meet. Sides with no overlap always merge.
type overlap struct {
	// shared are the paths that both sides change, or that are a file on one side and a folder on the other.
	shared []string
	// addedToRemovedFolder are the files that one side adds to a folder that the other side has removed.
	addedToRemovedFolder []string
}

func (c overlap) isEmpty() bool { return len(c.shared) == 0 && len(c.addedToRemovedFolder) == 0 }

func overlapOf(a, b changes) overlap {
	var shared, addedToRemovedFolder []string
	for _, sides := range [][2]changes{{a, b}, {b, a}} {
		one, other := sides[0], sides[1]
		for _, file := range one.files {
			if has(other.files, file) || len(filesIn(other.files, file)) > 0 {
				shared = append(shared, file)
			}
		}
		for _, folder := range one.removedFolders {
			for _, file := range filesIn(other.files, folder) {
				if !has(one.files, file) {
					addedToRemovedFolder = append(addedToRemovedFolder, file)
				}
			}
		}
	}
	return overlap{shared: union(shared, nil), addedToRemovedFolder: union(addedToRemovedFolder, nil)}
}

func has(sorted []string, file string) bool {
	_, found := slices.BinarySearch(sorted, file)
	return found
}

// filesIn returns the part of a sorted list that lies in a folder, at any depth.
func filesIn(sorted []string, folder string) []string {
	prefix := folder + "/"
	start, _ := slices.BinarySearch(sorted, prefix)
	end := start
	for end < len(sorted) && strings.HasPrefix(sorted[end], prefix) {
		end++
	}
	return sorted[start:end]
}

func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}

// changesIn returns the changes of each span.
func (f *forecast) changesIn(ctx context.Context, spans []git.Span) (map[git.Span]changes, error) {
	bySpan := map[git.Span]changes{}
	var distinct []git.Span
	for _, span := range spans {
		if _, seen := bySpan[span]; !seen && span.From != span.To {
			bySpan[span] = changes{}
			distinct = append(distinct, span)
		}
	}
	if len(distinct) == 0 {
		return bySpan, nil
	}
	found := make([]changes, len(distinct))
	err := f.repo.DiffsWithFolders(ctx, distinct, func(i int, change git.Change) {
		switch {
		case change.Old.Mode == git.ModeFolder && change.New.Mode == git.ModeAbsent:
			found[i].removedFolders = append(found[i].removedFolders, change.Path)
		case change.New.Mode != git.ModeFolder:
			found[i].files = append(found[i].files, change.Path)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("list the changed files: %w", err)
	}
	for i, span := range distinct {
		slices.Sort(found[i].files)
		slices.Sort(found[i].removedFolders)
		bySpan[span] = found[i]
	}
	return bySpan, nil
}

// emptiedFolders returns the folders that a checkout's uncommitted work leaves with no tracked file.
// The disk cannot tell, since ignored files stay behind when a folder's files are moved.
func emptiedFolders(ctx context.Context, g git.Git, status git.Status) ([]string, error) {
	var folders []string
	for _, file := range slices.Concat(status.Deleted, status.Unindexed) {
		for folder := path.Dir(file); folder != "."; folder = path.Dir(folder) {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return nil, nil
	}
	index, err := g.Index(ctx)
	if err != nil {
		return nil, err
	}
	deleted := union(status.Deleted, nil)
	var remaining []string
	for _, entry := range index { // It is sorted.
		if !has(deleted, entry.Path) {
			remaining = append(remaining, entry.Path)
		}
	}
	isInUse := func(folder string) bool { return len(filesIn(remaining, folder)) > 0 }
	return slices.DeleteFunc(union(folders, nil), isInUse), nil
}
