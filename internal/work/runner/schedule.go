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
	ended   chan ended
	running []*job
	// halted is set when no more jobs may start.
	halted  bool
	breaker breaker
	// nextTry is when a tripped breaker lets one job start.
	nextTry time.Time
	// Under Push, unsent is set while a result waits to be published, and the board is next fetched at nextPoll.
	unsent   bool
	nextPoll time.Time
	pause    time.Duration
}

// ended is a job that gives up its slot. It waits if it has not reached its end.
type ended struct {
	*job
	waits bool
}

// schedule runs the waiting jobs, and returns when none is running or waiting for its pull request any more.
func (r *run) schedule(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	s := &scheduler{run: r, stop: stop, ended: make(chan ended), follower: follower{looked: make(chan *look, 1)}, unsent: r.Push}
	if r.commitsOutsideSlots() {
		r.stepped = make(chan struct{}, 1)
	}
	defer s.shutDown(ctx)
	tick := time.Tick(200 * time.Millisecond)
	for {
		s.answerStops()
		waits := s.Push && s.followOthers(ctx) && !s.halted
		if !s.startReadyJobs(ctx) {
			s.publishEnded(ctx)
		}
		if len(s.running) == 0 {
			waits = s.answerBreaker(ctx) || waits
			s.startReadyJobs(ctx)
		}
		s.lookAtForge(ctx)
		follows := slices.ContainsFunc(s.jobs, func(j *job) bool { return j.following }) && ctx.Err() == nil
		if len(s.running) == 0 && !waits && !follows {
			return context.Cause(ctx)
		}
		s.showProgress()
		select {
		case <-tick:
		case <-r.stepped:
		case end := <-s.ended:
			s.noteEnd(ctx, end)
		case l := <-s.looked:
			s.noteLook(ctx, l)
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
	news := j.news
	if !j.following {
		j.attempt = s.newAttempt(&j.Task)
		j.attempt.job = j
		j.started = time.Now()
		j.dependencies = nil
		for _, need := range j.needs {
			j.dependencies = append(j.dependencies, dependency{Task: need.Task, theirResult: need.theirResult})
		}
	}
	j.waiting, j.following, j.news = false, false, nil
	j.running = true
	j.activity.Store(nil)
	j.since = time.Now()
	s.running = append(s.running, j)
	stoppable, stop := context.WithCancelCause(ctx)
	j.stop = stop
	go func() { s.ended <- ended{j, s.supervise(ctx, stoppable, j.attempt, news)} }()
}

func (s *scheduler) noteEnd(ctx context.Context, end ended) {
	j := end.job
	j.running = false
	s.running = slices.DeleteFunc(s.running, func(other *job) bool { return other == j })
	if s.Parallel == 0 { // Tasks that share a checkout would build on the failed one's leftovers.
		s.halted = j.Status != task.Completed && !s.store.StopRequested(j.ID)
	}
	j.stop(nil)
	j.waiting = j.claimDenied // The board now says why.
	j.claimDenied = false
	s.unsent = s.Push
	if end.waits {
		s.startWaiting(j)
	}
	if ctx.Err() == nil {
		s.noteAgent(j)
		s.blockDependents()
	}
}

// shutDown makes sure that no agent outlives the run, even after a panic, and winds up the jobs that were waiting.
func (s *scheduler) shutDown(ctx context.Context) {
	s.stop(errors.New("the run has ended"))
	for range s.running {
		end := <-s.ended
		end.following = end.waits
	}
	if s.looking {
		<-s.looked
	}
	workspace.InParallel(view.Select(s.jobs, func(j *job) bool { return j.following }), func(j *job) { j.attempt.windUp(ctx) })
	s.w.Log.Progress("")
}

// supervise takes a job to its end, or to a wait. News is nil for a job that has not started.
func (s *scheduler) supervise(ctx, stoppable context.Context, a *attempt, news *flow.Event) (waits bool) {
	s.stopOnPanic(func() {
		if news == nil {
			waits = a.start(ctx, stoppable)
		} else {
			waits = a.advance(ctx, stoppable, *news)
		}
	})
	if a.Status == task.InProgress && !waits {
		s.stopOnPanic(func() { a.windUp(ctx) })
	}
	return waits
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
			activity = string(*now)
		}
		lines = append(lines, fmt.Sprintf("%-*s  %-10s  %s", width, j.spec.ID, activity, time.Since(j.since).Round(time.Second)))
	}
	queued := len(view.Select(s.jobs, func(j *job) bool { return j.waiting }))
	following := len(view.Select(s.jobs, func(j *job) bool { return j.following }))
	done := len(s.jobs) - queued - following - len(s.running)
	whole := fmt.Sprintf("%d of %d done, %d queued, %d running", done, len(s.jobs), queued, len(s.running))
	if following > 0 {
		whole += fmt.Sprintf(", %d waiting for checks or reviews", following)
	}
	lines = append(lines, whole)
	s.w.Log.Progress(strings.Join(lines, "\n"))
}
