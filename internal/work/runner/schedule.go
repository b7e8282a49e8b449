package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

// blockDependents blocks each waiting job that has a dependency which will not complete.
func (r *run) blockDependents() {
	for _, j := range r.jobs {
		if i := slices.IndexFunc(j.needs, (*job).willNotComplete); j.waiting && i >= 0 && !j.isClaimedElsewhere() {
			r.block(j, fmt.Sprintf("it depends on %s (%s)", j.needs[i].spec.ID, j.needs[i].whyIncomplete()))
		}
	}
}

func (r *run) block(j *job, why string) {
	j.waiting = false
	j.otherClaim = nil
	j.Status = task.Blocked
	j.Detail = why
	if err := r.save(j); err != nil {
		r.w.Log.Warn(err.Error())
	}
}

// unfinished reports whether a job may yet complete, here or on another machine.
func (j *job) unfinished() bool { return j.waiting || j.running || j.otherClaim != nil }

// willNotComplete reports whether a job has ended without completing.
func (j *job) willNotComplete() bool {
	if j.theirResult != nil {
		return j.theirResult.Failed
	}
	return !j.unfinished() && j.Status != task.Completed
}

// whyIncomplete says why a job is not complete.
func (j *job) whyIncomplete() string {
	switch {
	case j.theirResult != nil:
		return "failed on " + j.theirResult.Machine
	case j.outside && j.spec.Status == spec.Paused:
		return j.spec.PausedBecause
	case j.Status != "":
		return string(j.Status)
	case j.spec.Path != "":
		return "not done, and not in this run: " + j.spec.Path
	}
	return "unknown"
}

// ready reports whether a job can start now. Jobs whose files overlap run one after the other.
func (j *job) ready(running []*job) bool {
	sharesFiles := func(other *job) bool {
		_, _, overlap := glob.Overlap(j.spec.TargetFiles, other.spec.TargetFiles)
		return overlap
	}
	return j.waiting && j.otherClaim == nil && !slices.ContainsFunc(j.needs, (*job).unfinished) && !slices.ContainsFunc(running, sharesFiles)
}

// scheduler starts jobs as they become ready.
type scheduler struct {
	*run
	// stop ends the run, as a signal would.
	stop    context.CancelCauseFunc
	ended   chan *job
	running []*job
	// halted is set when no more jobs may start.
	halted bool
	// Under Push, unsent is set while a result waits to be published, and the board is next fetched at nextPoll.
	unsent   bool
	nextPoll time.Time
	pause    time.Duration
}

// schedule runs the waiting jobs, and returns when none is running any more.
func (r *run) schedule(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	s := &scheduler{run: r, stop: stop, ended: make(chan *job), unsent: r.Push}
	defer s.shutDown()
	tick := time.Tick(200 * time.Millisecond)
	for {
		s.answerStops()
		waitsForOthers := s.Push && s.followOthers(ctx)
		if !s.startReadyJobs(ctx) {
			s.publishEnded(ctx)
		}
		if len(s.running) == 0 && !waitsForOthers {
			return context.Cause(ctx)
		}
		s.showProgress()
		select {
		case <-tick:
		case j := <-s.ended:
			s.noteEnd(ctx, j)
		}
	}
}

// startReadyJobs starts the jobs that are ready, and reports whether there were any. Under Push, a starting job
// pushes the waiting results along with its claim.
func (s *scheduler) startReadyJobs(ctx context.Context) (started bool) {
	for _, j := range s.jobs {
		if ctx.Err() != nil || s.halted || len(s.running) >= max(s.Parallel, 1) {
			break
		}
		if !j.ready(s.running) {
			continue
		}
		j.waiting = false
		j.running = true
		j.since = time.Now()
		s.running = append(s.running, j)
		stoppable, stop := context.WithCancelCause(ctx)
		j.stop = stop
		go func() {
			s.supervise(ctx, stoppable, j)
			s.ended <- j
		}()
		started = true
	}
	return started
}

func (s *scheduler) noteEnd(ctx context.Context, j *job) {
	j.running = false
	s.running = slices.DeleteFunc(s.running, func(other *job) bool { return other == j })
	// Tasks that share a checkout would build on the failed one's leftovers.
	s.halted = s.Parallel == 0 && j.Status != task.Completed && !s.store.StopRequested(j.ID)
	j.stop(nil)
	j.waiting = j.claimDenied // The board now says why.
	j.claimDenied = false
	s.unsent = s.Push
	if ctx.Err() == nil {
		s.blockDependents()
	}
}

// shutDown makes sure that no agent outlives the run, even after a panic.
func (s *scheduler) shutDown() {
	s.stop(errors.New("the run has ended"))
	for range s.running {
		<-s.ended
	}
	s.w.Log.Progress("")
}

// supervise runs a job to its end.
func (s *scheduler) supervise(ctx, stoppable context.Context, j *job) {
	a := s.newAttempt(&j.Task)
	a.activity = &j.activity
	s.stopOnPanic(func() { a.work(ctx, stoppable, j) })
	if j.Status == task.InProgress {
		s.stopOnPanic(func() { a.windUp(ctx) })
	}
}

func (s *scheduler) stopOnPanic(do func()) {
	defer func() {
		if cause := recover(); cause != nil {
			s.stop(fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
		}
	}()
	do()
}

// showProgress shows a line for each running task, and one for the whole.
func (s *scheduler) showProgress() {
	width := 0
	for _, j := range s.running {
		width = max(width, len(j.spec.ID))
	}
	var lines []string
	for _, j := range s.running {
		activity := "starting"
		if now := j.activity.Load(); now != nil {
			activity = *now
		}
		lines = append(lines, fmt.Sprintf("%-*s  %-10s  %s", width, j.spec.ID, activity, time.Since(j.since).Round(time.Second)))
	}
	queued := len(view.Select(s.jobs, func(j *job) bool { return j.waiting }))
	done := len(s.jobs) - queued - len(s.running)
	lines = append(lines, fmt.Sprintf("%d of %d done, %d queued, %d running", done, len(s.jobs), queued, len(s.running)))
	s.w.Log.Progress(strings.Join(lines, "\n"))
}
