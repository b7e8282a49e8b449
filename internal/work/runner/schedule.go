package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
)

// scheduler starts jobs as they become ready.
type scheduler struct {
	*run
	follower
	// stop ends the run, as a signal would.
	stop    context.CancelCauseFunc
	freed   chan freedSlot
	running []*job
	// halted is set when no more jobs may start.
	halted  bool
	breaker breaker
	// nextTry is when a tripped breaker lets one job start.
	nextTry time.Time
	// Under Push, unsent is set while a result waits to be published.
	unsent bool
	// nextBoardPoll is when the board is next fetched. boardPause is the time between the last two fetches.
	nextBoardPoll time.Time
	boardPause    time.Duration
}

// freedSlot tells the scheduler that a job's goroutine has returned.
type freedSlot struct {
	*job
	// awaitsPull is set if the job has not ended, and now waits for its pull request.
	awaitsPull bool
}

// schedule runs the queued jobs, and returns when none is running or waiting for its pull request any more.
func (r *run) schedule(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	s := &scheduler{
		run:      r,
		follower: follower{forgePolled: make(chan *forgePoll, 1)},
		stop:     stop,
		freed:    make(chan freedSlot),
		unsent:   r.Push,
	}
	if r.commitsOutsideSlots() {
		r.stepped = make(chan struct{}, 1)
	}
	defer s.shutDown(ctx)
	tick := time.Tick(200 * time.Millisecond)
	for {
		s.answerStops()
		awaitsOthers := s.Push && s.pollBoard(ctx) && !s.halted
		if !s.startReadyJobs(ctx) {
			s.publishEnded(ctx)
		}
		awaitsRetry := false
		if len(s.running) == 0 {
			awaitsRetry = s.handleSuspects(ctx)
			s.startReadyJobs(ctx)
		}
		s.startForgePoll(ctx)
		awaitsPulls := slices.ContainsFunc(s.jobs, func(j *job) bool { return j.following }) && ctx.Err() == nil
		if len(s.running) == 0 && !awaitsOthers && !awaitsRetry && !awaitsPulls {
			return context.Cause(ctx)
		}
		s.showProgress()
		select {
		case <-tick:
		case <-r.stepped:
		case slot := <-s.freed:
			s.handleFreedSlot(ctx, slot)
		case poll := <-s.forgePolled:
			s.handleForgePoll(ctx, poll)
		}
	}
}

// startReadyJobs starts the jobs that are ready, and reports whether there were any. Under Push, a starting job
// pushes the waiting results along with its claim.
func (s *scheduler) startReadyJobs(ctx context.Context) (started bool) {
	for _, j := range s.queue() {
		if ctx.Err() != nil || !s.hasFreeSlot() {
			break
		}
		if j.ready(s.running) && (j.following || !s.halted && s.mayStart(j)) {
			s.start(ctx, j)
			started = true
		}
	}
	return started
}

// start gives a job a slot.
func (s *scheduler) start(ctx context.Context, j *job) {
	wakeEvent := j.wakeEvent
	if !j.following {
		j.attempt = s.newAttempt(&j.Task)
		j.attempt.job = j
		j.started = time.Now()
		j.dependencies = nil
		for _, need := range j.needs {
			j.dependencies = append(j.dependencies, dependency{Task: need.Task, theirResult: need.theirResult})
		}
	}
	j.queued = false
	j.following = false
	j.wakeEvent = nil
	j.running = true
	j.activity.Store(nil)
	j.since = time.Now()
	s.running = append(s.running, j)
	stoppable, stop := context.WithCancelCause(ctx)
	j.stop = stop
	go func() {
		awaitsPull := s.supervise(ctx, stoppable, j.attempt, wakeEvent)
		s.freed <- freedSlot{job: j, awaitsPull: awaitsPull}
	}()
}

func (s *scheduler) handleFreedSlot(ctx context.Context, slot freedSlot) {
	j := slot.job
	j.running = false
	s.running = slices.DeleteFunc(s.running, func(other *job) bool { return other == j })
	if s.Parallel == 0 { // Tasks that share a checkout would build on the failed one's leftovers.
		s.halted = j.Status != task.Completed && !s.store.StopRequested(j.ID)
	}
	j.stop(nil)
	j.queued = j.claimDenied // The board now says why.
	j.claimDenied = false
	s.unsent = s.Push
	if slot.awaitsPull {
		s.startFollowing(j)
	}
	if ctx.Err() == nil {
		s.updateBreaker(j)
		s.blockDependents()
	}
}

// shutDown makes sure that no agent outlives the run, even after a panic, and winds up the jobs that
// were waiting for their pull requests.
func (s *scheduler) shutDown(ctx context.Context) {
	s.stop(errors.New("the run has ended"))
	for range s.running {
		slot := <-s.freed
		slot.following = slot.awaitsPull
	}
	if s.pollingForge {
		<-s.forgePolled
	}
	following := view.Select(s.jobs, func(j *job) bool { return j.following })
	workspace.InParallel(following, func(j *job) { j.attempt.windUp(ctx) })
	s.w.Log.Progress("")
}

// supervise takes a job to its end, or to a wait. WakeEvent is nil for a job that has not started.
func (s *scheduler) supervise(ctx, stoppable context.Context, a *attempt, wakeEvent *flow.Event) (awaitsPull bool) {
	s.stopOnPanic(func() {
		if wakeEvent == nil {
			awaitsPull = a.start(ctx, stoppable)
		} else {
			awaitsPull = a.advance(ctx, stoppable, *wakeEvent)
		}
	})
	if a.Status == task.InProgress && !awaitsPull {
		s.stopOnPanic(func() { a.windUp(ctx) })
	}
	return awaitsPull
}

func (s *scheduler) stopOnPanic(do func()) {
	defer func() {
		if cause := recover(); cause != nil {
			s.stop(fmt.Errorf("internal error: %v\n%s", cause, debug.Stack()))
		}
	}()
	do()
}
