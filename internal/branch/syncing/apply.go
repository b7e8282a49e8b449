package syncing

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/tempdir"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/inspect"
)

// apply takes the checkout to what has been built, with its uncommitted work, after a checkpoint.
func (j *job) apply(ctx context.Context) error {
	r := j.r
	if !r.DryRun {
		if err := j.checkpoint(ctx); err != nil {
			return err
		}
	}
	move, err := j.planMove(ctx)
	if conflict, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		j.Status = Conflict
		j.Files = conflict.Files
		j.Detail = "its uncommitted work conflicts with " + j.Onto
		return problem.New(problem.Failed, problem.Conflict, "the uncommitted work in %s conflicts with %s in %s, so nothing was changed", j.Name, j.Onto, text.Some(j.Files)).
			Hint(problem.RunOn("commit it, then", "sync", j.Name, "--resolve"))
	}
	if err != nil {
		return err
	}
	if r.DryRun {
		return j.clearWay(ctx, swap.Check(ctx, r.repo, move))
	}

	// The notes come first. They only add to what is known of the branch, so they hold if it does not move.
	if err := j.saveNotes(ctx); err != nil {
		return err
	}
	step := txn.Sync{Tree: j.tree, Move: move, Check: r.checkUnused}
	err = step.Run(ctx, r.w)
	if _, inTheWay := errors.AsType[*swap.Obstacles](err); !inTheWay {
		return err
	}
	if err := j.clearWay(ctx, err); err != nil {
		return err
	}
	return step.Run(ctx, r.w)
}

func (j *job) checkpoint(ctx context.Context) error {
	_, err := undo.Save(ctx, j.r.view, j.tree, checkpoint.Cause{Text: "before sync"})
	return err
}

func (j *job) status(ctx context.Context) (git.Status, error) {
	return j.r.w.Repo.Pinned(j.tree.Admin, j.tree.Path).Status(ctx, git.StatusOptions{Submodules: "dirty", OneThread: j.r.All})
}

func trackedChanges(status git.Status) []string {
	status.Untracked = nil
	return status.Paths()
}

// planMove works out the index and the files that the checkout has afterwards.
func (j *job) planMove(ctx context.Context) (swap.Move, error) {
	r := j.r
	move := swap.Forward(j.tree.Worktree, j.old, j.tip, lineage.SyncReason(j.Onto, j.takenIn))
	var err error
	if move.NoHooks, err = j.holdsUnread(ctx, j.old, j.tip); err != nil {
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

	arriving, err := r.repo.Changes(ctx, j.old, j.tip)
	if err != nil {
		return move, err
	}
	both := view.Select(arriving, func(change git.Change) bool {
		_, isChanged := slices.BinarySearch(changed, change.Path)
		return isChanged
	})
	if len(both) == 0 { // The move leaves alone what it does not change.
		return move, nil
	}
	for _, change := range both {
		if info, err := os.Lstat(filepath.Join(j.tree.Path, change.Path)); err == nil && info.Size() > checkpoint.MaxFileSize {
			return move, &git.Conflict{Files: []string{change.Path}} // No checkpoint holds it.
		}
	}

	temp, err := tempdir.New()
	if err != nil {
		return move, err
	}
	defer temp.Remove()
	g := r.repo.Pinned(j.tree.Admin, j.tree.Path)
	staged, err := g.IndexTree(ctx, j.tree.Admin, filepath.Join(temp.Path, "index"))
	if err != nil {
		return move, err
	}
	if move.Index, err = j.carry(ctx, staged); err != nil {
		return move, err
	}
	onDisk, err := g.TreeWithFiles(ctx, j.old, changed, filepath.Join(temp.Path, "files"))
	if err != nil {
		return move, err
	}
	move.Files, err = j.carry(ctx, onDisk)
	return move, err
}

// carry returns a tree that is based on the old tip, and what it becomes on the new one, as two commits.
func (j *job) carry(ctx context.Context, tree string) (span swap.Span, err error) {
	replayer, err := j.r.newReplayer()
	if err != nil {
		return span, err
	}
	if span.From, err = replayer.Marker(ctx, tree, j.old); err != nil {
		return span, err
	}
	carried, err := replayer.Apply(ctx, j.tip, j.old, span.From)
	if err != nil {
		return span, err
	}
	span.To, err = replayer.Marker(ctx, carried, j.tip)
	return span, err
}

// clearWay deals with the failure of a move. Files that are in its way are refused by name, or if that is forced, rescued.
func (j *job) clearWay(ctx context.Context, failure error) error {
	r := j.r
	obstacles, inTheWay := errors.AsType[*swap.Obstacles](failure)
	if !inTheWay {
		return failure
	}
	permit, err := inspect.CheckObstacles(ctx, r.view, j.tree, obstacles.Paths, "sync --force")
	if err != nil {
		return err
	}
	if !r.Force {
		j.Status, j.Files, j.Detail = Skipped, obstacles.Paths, ""
		return problem.New(problem.Refused, problem.LocalChanges, "Syncing %s would overwrite %s", j.Name, text.Some(obstacles.Paths)).
			Hint(problem.RunOn("move that away, or rescue it and sync", "sync", j.Name, "--force"))
	}
	if r.DryRun {
		j.done = append(j.done, "would rescue "+text.Some(obstacles.Paths))
		return nil
	}
	return txn.Change(ctx, r.w, func(_ context.Context, tx *txn.Tx) error {
		rescued, err := tx.RescueObstacles(permit, obstacles.Paths)
		txn.Announce(r.w, result.Outcome{Rescued: rescued})
		return err
	})
}
