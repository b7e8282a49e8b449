package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/glob"
)

// blockDependents blocks the waiting jobs that need one which will not complete.
func (r *run) blockDependents() {
	for _, j := range r.jobs {
		if !j.waiting {
			continue
		}
		i := slices.IndexFunc(j.needs, func(need *job) bool { return !need.waiting && !need.running && need.Status != Completed })
		if i < 0 {
			continue
		}
		j.waiting, j.Status = false, Blocked
		j.Detail = fmt.Sprintf("it depends on %s (%s)", j.needs[i].ID, cmp.Or(j.needs[i].Status, "unknown"))
		if err := r.save(j); err != nil {
			r.journal.Warn(err.Error())
		}
	}
}

// ready reports whether a job can start now. Jobs whose files overlap take turns.
func (r *run) ready(j *job, running []*job) bool {
	return j.waiting && !slices.ContainsFunc(j.needs, func(need *job) bool { return need.waiting || need.running }) &&
		!slices.ContainsFunc(running, func(other *job) bool {
			_, _, overlap := glob.Overlap(j.spec.TargetFiles, other.spec.TargetFiles)
			return overlap
		})
}

func (r *run) schedule(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	ended := make(chan *job)
	var running []*job
	defer func() { // Also on a panic here: no agent may outlive the run.
		stop(errors.New("the run has ended"))
		for range running {
			<-ended
		}
		r.journal.Progress("")
	}()
	for halted, tick := false, time.Tick(500*time.Millisecond); ; {
		for _, j := range r.jobs {
			if ctx.Err() == nil && !halted && len(running) < max(r.Parallel, 1) && r.ready(j, running) {
				j.waiting, j.running, j.since, running = false, true, time.Now(), append(running, j)
				go func() {
					r.supervise(ctx, stop, j)
					ended <- j
				}()
			}
		}
		if len(running) == 0 {
			return context.Cause(ctx)
		}
		r.showProgress(running)
		select {
		case <-tick:
		case j := <-ended:
			j.running, running = false, slices.DeleteFunc(running, func(other *job) bool { return other == j })
			if halted = r.Parallel == 0 && j.Status != Completed; ctx.Err() == nil {
				r.blockDependents()
			}
		}
	}
}

// supervise runs a job to its end. A panic stops the whole run as a signal would.
func (r *run) supervise(ctx context.Context, stop context.CancelCauseFunc, j *job) {
	a := r.newAttempt(&j.Task)
	guarded := func(do func()) {
		defer func() {
			if cause := recover(); cause != nil {
				stop(fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
			}
		}()
		do()
	}
	guarded(func() { a.work(ctx, j) })
	if j.Status == InProgress {
		guarded(func() { a.windUp(ctx) })
	}
}

func (r *run) showProgress(running []*job) {
	var names []string
	for _, j := range running {
		names = append(names, fmt.Sprintf("%s %ds", j.spec.ID, int(time.Since(j.since).Seconds())))
	}
	queued := 0
	for _, j := range r.jobs {
		if j.waiting {
			queued++
		}
	}
	r.journal.Progress(fmt.Sprintf("%d of %d done, %d queued, running: %s", len(r.jobs)-queued-len(running), len(r.jobs), queued, strings.Join(names, ", ")))
}
