package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/merge"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/create"
)

// forecast plays the run through as if every agent took equally long and
// succeeded. It puts the jobs in the order in which they would start.
func (r *run) forecast(ctx context.Context) error {
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	merges, err := merge.NewForecast(r.w)
	if err != nil {
		return err
	}
	defer merges.Close()
	var started []*job
	for wave := 1; ; wave++ {
		together := r.nextWave()
		if len(together) == 0 {
			break
		}
		for _, j := range together {
			j.running = false
			j.Status = task.Completed
			j.Detail = fmt.Sprintf("would start in round %d", wave)
			r.forecastJob(ctx, v, merges, j)
		}
		started = append(started, together...)
		r.blockDependents()
	}
	for _, j := range started {
		if j.Status == task.Completed {
			j.Status = task.Pending
		}
	}
	r.jobs = append(started, view.Select(r.jobs, func(j *job) bool { return !slices.Contains(started, j) })...)
	return nil
}

// nextWave starts the jobs that are ready, as far as there is room.
func (r *run) nextWave() []*job {
	var together []*job
	for _, j := range r.queue() {
		if len(together) < max(r.Parallel, 1) && j.ready(together) {
			j.queued = false
			j.running = true
			together = append(together, j)
		}
	}
	return together
}

// forecastJob finds what would stop a job, other than its agent.
func (r *run) forecastJob(ctx context.Context, v *view.View, merges *merge.Forecast, j *job) {
	a := r.newAttempt(&j.Task)
	hasNotes, _ := a.hasNotes() // Planning has read them already.
	started := flow.Event{Kind: flow.Started, HasWork: j.BranchTip != "", HasWorktree: j.Worktree != "", HasNotes: hasNotes}
	_, move := flow.Next(j.Task, a.rules(), started)
	finished := move.Step == flow.Commit || move.Step == flow.Verify
	switch {
	case move.Step == flow.Reopen || move.Step == flow.OpenRound:
		j.Detail += ", and go on from its earlier work"
	case move.Step == flow.End && move.Status != task.Completed:
		j.Status, j.Detail = move.Status, move.Detail
	case j.Merged:
		j.Detail += ", and only be cleaned up"
	case move.Step == flow.Commit && r.Merge && !r.PR:
		j.Detail += ", and only be merged"
		if _, err := merge.Land(ctx, a.w, j.Branch, merge.Request{Verify: r.Verify, Committed: true, Forecast: merges}); err != nil && j.Tip != "" {
			j.Status = task.NeedsAttention
			j.Detail = problem.Summary(err)
		}
	case finished:
		j.Detail += ", without its agent, which has finished"
	default:
		if err := a.forecastStart(ctx, v, j); err != nil {
			j.Status = task.Failed
			j.Detail = problem.Summary(err)
		}
	}
}

func (a *attempt) forecastStart(ctx context.Context, v *view.View, j *job) error {
	earlierTip, err := ownTip(ctx, a.w, *a.Task)
	if err != nil {
		return err
	}
	earlier := *a.Task
	defer func() { a.Branch, a.Worktree = earlier.Branch, earlier.Worktree }()
	if a.Branch != "" && !slices.Contains(a.run.woundUp, a.ID) {
		if err := a.removeEarlierAttempt(ctx); err != nil {
			return err
		}
	}
	if a.run.Parallel == 0 {
		return nil
	}
	a.Branch = a.run.branchFor(a.ID)
	if earlierTip != "" && earlier.Branch == a.Branch {
		return nil // Its name is free once the earlier attempt is gone.
	}
	if err := create.Check(ctx, a.w, a.request(j)); err != nil && len(a.overlappingClaims(v, j)) == 0 {
		return fmt.Errorf("its worktree could not be created: %w", err)
	}
	return nil
}

// forecastWindUp shows what would be removed if a dead run's task were wound up.
func (a *attempt) forecastWindUp(ctx context.Context) {
	_, move := flow.Next(*a.Task, flow.Rules{WindingUp: true}, flow.Event{Kind: flow.Interrupted})
	if move.Step == flow.Commit {
		move.Fate = flow.KeepBranch
	}
	if a.Branch == "" || move.Fate == flow.KeepWorktree {
		return
	}
	if err := a.removeOwn(ctx, move.Fate, "work: interrupted"); err != nil {
		a.log.Warn(cleanupFailed(err).Error())
	}
}
