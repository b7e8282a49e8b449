package syncing

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// apply moves the branch to the job's tip, and saves its record.
func (j *job) apply(ctx context.Context) error {
	r := j.r
	if r.DryRun && (j.tree == nil || j.tip == j.old) {
		return nil
	}
	if !r.DryRun {
		// The marks come first: once the record has moved on, nothing else would show that those commits were dropped.
		if err := r.family.SaveDropped(ctx); err != nil {
			return err
		}
	}
	if j.tip == j.old {
		return j.saveRecord(ctx)
	}
	if err := j.copyNotes(ctx); err != nil {
		return err
	}
	if j.tree == nil {
		move := swap.Forward(git.Worktree{Branch: j.Branch}, j.old, j.tip, syncReason(j.Onto))
		return txn.Sync{Move: move, Record: j.changedRecord(), Check: j.checkUnused}.Run(ctx, r.w)
	}
	return j.moveCheckout(ctx)
}

// syncReason is the reflog message of a sync.
func syncReason(onto string) string { return "activework: sync onto " + onto }

func (j *job) copyNotes(ctx context.Context) error {
	if j.r.DryRun {
		return nil
	}
	for _, replayed := range j.replays {
		if err := j.r.replayer.CopyNotes(ctx, replayed); err != nil {
			return fmt.Errorf("copy the commits' notes: %w", err)
		}
	}
	return nil
}

// moveCheckout takes a checkpoint, and moves the checkout to the new commits. Uncommitted work moves along.
func (j *job) moveCheckout(ctx context.Context) error {
	r := j.r
	if !r.DryRun {
		if err := r.checkpoint(ctx, j.tree); err != nil {
			return err
		}
	}
	move, err := j.planMove(ctx)
	if conflict, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		j.Status = Conflict
		j.Files = conflict.Files
		j.Detail = "its uncommitted work conflicts with " + j.Onto
		return problem.New(problem.Failed, problem.Conflict, "the uncommitted work in %s conflicts with %s in %s, so nothing was changed", j.Name, j.Onto, text.FirstFew(j.Files)).
			Hint(problem.RunOn("commit it, then", "sync", j.Name, append([]string{"--resolve"}, j.flagsToRepeat()...)...))
	}
	if err != nil {
		return err
	}
	if r.DryRun {
		return j.handleObstacles(ctx, swap.Check(ctx, r.repo, move))
	}

	step := txn.Sync{Tree: j.tree, Move: move, Record: j.changedRecord(), Check: j.checkUnused}
	err = step.Run(ctx, r.w)
	if _, inTheWay := errors.AsType[*swap.Obstacles](err); !inTheWay {
		return err
	}
	if err := j.handleObstacles(ctx, err); err != nil {
		return err
	}
	return step.Run(ctx, r.w)
}

func (r *run) checkpoint(ctx context.Context, tree *view.Tree) error {
	_, err := undo.Save(ctx, r.view, tree, checkpoint.Cause{Text: "before sync", Destructive: true})
	return err
}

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

	both := view.Select(arriving, func(change git.Change) bool {
		_, isChanged := slices.BinarySearch(changed, change.Path)
		return isChanged
	})
	if len(both) == 0 { // The move leaves alone what it does not change.
		return move, nil
	}
	var overlapping []string
	for _, change := range both {
		overlapping = append(overlapping, change.Path)
		if info, err := os.Lstat(filepath.Join(j.tree.Path, change.Path)); err == nil && info.Size() > checkpoint.MaxFileSize {
			return move, &git.Conflict{Files: []string{change.Path}} // It is too large for a checkpoint.
		}
	}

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

// handleObstacles handles the error of a move. If files are in the way, it refuses and names them. With --force it
// rescues them instead. It returns any other error as it is.
func (j *job) handleObstacles(ctx context.Context, failure error) error {
	r := j.r
	obstacles, inTheWay := errors.AsType[*swap.Obstacles](failure)
	if !inTheWay {
		return failure
	}
	permit, err := inspect.CheckObstacles(ctx, r.view, j.tree, obstacles.Paths, "sync --force")
	if err != nil {
		return err
	}
	if !j.isForced() {
		j.Status, j.Files, j.Detail = Skipped, obstacles.Paths, ""
		return problem.New(problem.Refused, problem.LocalChanges, "Syncing %s would overwrite %s", j.Name, text.FirstFew(obstacles.Paths)).
			Hint(problem.RunOn("move that away, or rescue it and sync", "sync", j.Name, append([]string{"--force"}, j.flagsToRepeat()...)...))
	}
	if r.DryRun {
		j.done = append(j.done, "would rescue "+text.FirstFew(obstacles.Paths))
		return nil
	}
	return txn.Change(ctx, r.w, func(_ context.Context, tx *txn.Tx) error {
		rescued, err := tx.RescueObstacles(permit, obstacles.Paths)
		txn.Announce(r.w, result.Outcome{Rescued: rescued})
		return err
	})
}
