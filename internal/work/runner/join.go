package runner

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/task"
)

// syncWithBoard reads the board, and queues for pushing the results that only this clone has.
func (r *run) syncWithBoard(ctx context.Context) error {
	if r.DryRun {
		r.w.Log.Info("Other machines' tasks are as they were last fetched", problem.Run("refresh them", "status", "--fetch"))
	} else if err := r.refreshBoard(ctx); err != nil {
		return err
	}
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	for _, j := range r.jobs {
		switch done := v.Shared.Board.TaskNamed(j.spec.ID); {
		case j.Lost && done.Completes(j.Hash): // Only the local branch is gone.
			j.endedElsewhere(done)
		case done.Failed:
			j.failedRun = done.Run
		}
	}
	r.readBoard(v.Shared)
	if r.DryRun {
		return nil
	}
	return r.offerCompleted(ctx, v.Shared)
}

// refreshBoard queues each unpushed branch at its present tip, and fetches the board.
func (r *run) refreshBoard(ctx context.Context) error {
	for _, j := range r.jobs {
		if j.hasResult() && share.HasUnpushedResult(r.w, j.ID) {
			if err := share.QueueCompletedForPush(r.w, j.Task); err != nil {
				return err
			}
		}
	}
	return share.Refresh(ctx, r.w)
}

// hasResult reports whether a job was completed here, in a worktree.
func (j *job) hasResult() bool { return j.Status == task.Completed && j.Tip != "" && j.Branch != "" }

// offerCompleted queues for pushing the results that the board lacks.
func (r *run) offerCompleted(ctx context.Context, shared view.Shared) error {
	branches, err := trunk.List(ctx, r.w)
	if err != nil {
		return err
	}
	for _, j := range r.jobs {
		done := shared.Board.TaskNamed(j.spec.ID)
		if !j.hasResult() || done.Completes(j.Hash) || done.Supersedes(j.Hash, shared.Clone) {
			continue
		}
		if j.Merged && !branches.PushedTrunkHas(ctx, j.Tip) {
			r.w.Log.Warn(fmt.Sprintf("%s has landed here, but other machines may run it again until you push %s and repeat this command", j.ID, branches.Trunk))
			continue
		}
		if err := share.QueueCompletedForPush(r.w, j.Task); err != nil {
			return err
		}
	}
	return nil
}

// skipDoneElsewhere is for a run without Push. It skips the tasks that another machine has done, if trunk has their work.
func (r *run) skipDoneElsewhere(ctx context.Context) error {
	last, err := r.w.Board().Load()
	if err != nil {
		return err
	}
	for _, j := range r.jobs {
		done := last.Board.TaskNamed(j.spec.ID)
		if !j.queued || j.Stage == task.Finished || !done.Completes(j.Hash) {
			continue
		}
		if onTrunk, _ := hasLanded(ctx, r.w, done.Tip); onTrunk { // The commit may never have been fetched.
			j.endedElsewhere(done)
		} else {
			r.w.Log.Warn(fmt.Sprintf("%s was done on %s, but trunk here is not known to have that work, so it runs again; --push would skip it", j.ID, done.Machine))
		}
	}
	return nil
}
