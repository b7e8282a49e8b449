package syncing

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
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
