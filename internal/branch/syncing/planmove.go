package syncing

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/tempdir"
)

func (j *job) status(ctx context.Context) (git.Status, error) {
	return j.r.w.Repo.Pinned(j.tree.Admin, j.tree.Path).Status(ctx, git.StatusOptions{Submodules: "dirty", OneThread: j.r.All})
}

func trackedChanges(status git.Status) []string {
	status.Untracked = nil
	return status.Paths()
}

// areUntouched reports whether the index and the files certainly have the old version of each path that changes. It starts no process.
func (j *job) areUntouched(changes []git.Change) bool {
	index, isPlain := git.PlainIndex(j.tree.Admin, len(j.old))
	g := j.r.w.Repo.In(j.tree.Path)
	return isPlain && !slices.ContainsFunc(changes, func(change git.Change) bool {
		at, isIndexed := slices.BinarySearchFunc(index, change.Path, func(entry git.IndexEntry, path string) int { return strings.Compare(entry.Path, path) })
		if change.Old.Mode == git.ModeAbsent || !isIndexed {
			return isIndexed || change.Old.Mode != git.ModeAbsent
		}
		return index[at] != change.Old.At(change.Path) || !g.IsVerbatim(index[at])
	})
}

// planMove works out what the checkout's index and files will be after the move.
func (j *job) planMove(ctx context.Context) (swap.Move, error) {
	r := j.r
	move := swap.Forward(j.tree.Worktree, j.old, j.tip, syncReason(j.Onto))
	var err error
	if move.NoHooks, err = j.hasUnread(ctx, j.old, j.tip); err != nil {
		return move, err
	}
	arriving, err := r.repo.Changes(ctx, j.old, j.tip)
	if err != nil || j.areUntouched(arriving) {
		return move, err
	}
	status, err := j.status(ctx)
	changed := trackedChanges(status)
	switch {
	case err != nil || len(changed) == 0:
		return move, err
	case len(status.Unmerged) > 0:
		return move, &git.Conflict{Files: status.Unmerged}
	}

	if len(touchedBy(arriving, changed)) == 0 { // The move leaves alone what it does not change.
		return move, nil
	}
	return j.withUncommitted(ctx, move, arriving, changed)
}

// touchedBy returns the paths that the changes touch. Paths must be sorted.
func touchedBy(changes []git.Change, paths []string) []string {
	var touched []string
	for _, change := range changes {
		if _, found := slices.BinarySearch(paths, change.Path); found {
			touched = append(touched, change.Path)
		}
	}
	slices.Sort(touched)
	return slices.Compact(touched)
}

// withUncommitted makes a move carry the uncommitted work along. UncommittedPaths must be sorted.
func (j *job) withUncommitted(ctx context.Context, move swap.Move, arriving []git.Change, uncommittedPaths []string) (swap.Move, error) {
	r := j.r
	temp, err := tempdir.New()
	if err != nil {
		return move, fmt.Errorf("make a temporary folder for the uncommitted work: %w", err)
	}
	defer temp.Remove()
	g := r.repo.Pinned(j.tree.Admin, j.tree.Path)
	staged, err := g.IndexTree(ctx, j.tree.Admin, filepath.Join(temp.Path, "index"))
	if err != nil {
		return move, fmt.Errorf("read the staged changes: %w", err)
	}
	if move.Index, err = j.carryChanges(ctx, staged); err != nil {
		return move, err
	}
	// What arrives for a file with a staged rename goes to its new path.
	indexChanges, err := r.repo.Changes(ctx, move.Index.From, move.Index.To)
	if err != nil {
		return move, err
	}
	overlapping := touchedBy(slices.Concat(arriving, indexChanges), uncommittedPaths)
	for _, path := range overlapping {
		if checkpoint.IsTooLarge(filepath.Join(j.tree.Path, path)) {
			return move, &git.Conflict{Files: []string{path}}
		}
	}
	onDisk, err := g.TreeWithFiles(ctx, j.old, overlapping, filepath.Join(temp.Path, "files"))
	if err != nil {
		return move, fmt.Errorf("read the uncommitted changes: %w", err)
	}
	move.Files, err = j.carryChanges(ctx, onDisk)
	return move, err
}

// carryChanges moves uncommitted changes from the old tip to the new tip. Tree is the old tip with those changes. The
// span leads from a commit of that tree to a commit of the result.
func (j *job) carryChanges(ctx context.Context, tree string) (swap.Span, error) {
	carried, err := j.r.replayer.Carry(ctx, tree, git.Span{From: j.old, To: j.tip})
	return swap.Span(carried), err
}
