package runner

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/work/task"
)

// An agent that is missing, logged out or over its usage limit fails every task at once. The breaker notices that from
// the failures alone, without reading their text, and keeps the rest of the queue for later.

const (
	// failuresToTrip is how many tasks in a row must fail without changing anything.
	failuresToTrip = 3
	// maxTries is how many times the run waits for RetryAfter and tries a task, before it gives up.
	maxTries = 12
)

// breaker decides whether more tasks may start. It only counts: the scheduler acts on it.
type breaker struct {
	// failures is how many tasks in a row have failed without changing anything.
	failures int
	// tries is how many single tasks have been tried since it tripped.
	tries int
	// trying is set from when a try is planned until its agent has ended.
	trying bool
}

func (b *breaker) isTripped() bool { return b.failures >= failuresToTrip }

// countFailure counts a task whose agent has failed without changing anything.
func (b *breaker) countFailure() {
	b.failures++
	b.trying = false
}

// countWorkingAgent resets the breaker after any other run of an agent. A task that was already running when the
// breaker tripped does not reset it, since that task may have started before the agent broke.
func (b *breaker) countWorkingAgent() {
	if !b.isTripped() || b.trying {
		*b = breaker{}
	}
}

// updateBreaker tells the breaker how a job's agent has done. Once an agent works again, it queues each suspect job
// again or leaves it failed.
func (s *scheduler) updateBreaker(j *job) {
	a := j.attempt
	wasTripped := s.breaker.isTripped()
	switch {
	case s.Parallel == 0: // Such a run stops at its first failure.
		return
	case a.failedWithoutChange && j.Status == task.Failed:
		s.breaker.countFailure()
		j.suspect = true
	case a.ranAgent:
		s.breaker.countWorkingAgent()
	}
	a.ranAgent = false
	if s.breaker.failures > 0 {
		return
	}
	for _, other := range view.Select(s.jobs, func(other *job) bool { return other.suspect }) {
		other.suspect = false
		if wasTripped && !other.requeued { // The agent works again, so the failure was probably not the task's.
			other.requeued = true
			other.queued = true
			other.failedRun = other.Run
		} else {
			s.leaveFailed(other)
		}
	}
}

// mayStart reports whether the breaker lets a job start.
func (s *scheduler) mayStart(j *job) bool {
	if !s.breaker.isTripped() {
		return true
	}
	return s.breaker.trying && len(s.running) == 0 && !j.requeued && time.Now().After(s.nextTry)
}

// handleSuspects is called when no task is running. It sets the failed tasks back, and plans another try or ends the run.
// It reports whether the run waits for that try.
func (s *scheduler) handleSuspects(ctx context.Context) (waits bool) {
	suspects := view.Select(s.jobs, func(j *job) bool { return j.suspect })
	if len(suspects) == 0 || s.halted || ctx.Err() != nil {
		return false
	}
	hasUntried := slices.ContainsFunc(s.jobs, (*job).canTestAgent)
	if s.breaker.trying && hasUntried {
		return true
	}
	if s.breaker.isTripped() {
		for _, j := range suspects {
			s.setBack(ctx, j)
		}
	}
	mayRetry := s.RetryAfter > 0 && s.breaker.tries < maxTries
	if s.breaker.isTripped() && mayRetry && !hasUntried {
		hasUntried = queueLongestWaiting(suspects)
	}
	why := fmt.Sprintf("%d tasks in a row failed without changing anything", s.breaker.failures)
	switch {
	case !s.breaker.isTripped() || !hasUntried:
		if s.breaker.isTripped() {
			s.breaker = breaker{}
		}
		for _, j := range suspects {
			j.suspect = false
			s.leaveFailed(j)
		}
		s.blockDependents()
		return false
	case mayRetry:
		s.breaker.tries++
		s.breaker.trying = true
		s.nextTry = time.Now().Add(s.RetryAfter)
		s.w.Log.Warn(fmt.Sprintf("%s; trying another in %s (%d of %d)", why, s.RetryAfter, s.breaker.tries, maxTries))
		return true
	}
	s.halted = true
	s.whyHalted = fmt.Sprintf("%s, so no more were started; the last error: %s", why, suspects[len(suspects)-1].Detail)
	return false
}

// queueLongestWaiting queues the suspect that was set back first, as the next try. It reports whether there was one.
// It skips a requeued job: that job has failed even with a working agent, so it cannot test the agent.
func queueLongestWaiting(suspects []*job) bool {
	candidates := view.Select(suspects, func(j *job) bool { return !j.requeued })
	if len(candidates) == 0 {
		return false
	}
	j := slices.MinFunc(candidates, func(a, b *job) int { return a.SetBackAt.Compare(b.SetBackAt) })
	j.suspect = false
	j.queued = true
	j.failedRun = j.Run
	return true
}

// canTestAgent reports whether a job has not been tried yet, and so could show whether the agent works again.
func (j *job) canTestAgent() bool {
	return j.queued && !j.requeued && j.otherClaim == nil && !j.needsSuspect()
}

// needsSuspect reports whether a job depends on a task whose failure is in doubt, directly or through others.
func (j *job) needsSuspect() bool {
	seen := []*job{j}
	for i := 0; i < len(seen); i++ {
		for _, need := range seen[i].needs {
			if need.suspect {
				return true
			}
			if need.queued && !slices.Contains(seen, need) {
				seen = append(seen, need)
			}
		}
	}
	return false
}

// setBack makes a failed task pending again, at the back of the queue. The task keeps its error. Its worktree is
// removed if it is untouched.
func (s *scheduler) setBack(ctx context.Context, j *job) {
	if j.Status != task.Failed {
		return
	}
	a := j.attempt
	if a.untouched && a.Branch != "" {
		if err := a.discard(ctx, "work: "+j.Detail); err != nil {
			a.log.Warn(cleanupFailed(err).Error())
		}
	}
	j.Status = task.Pending
	j.SetBackAt = time.Now().UTC()
	a.record()
}

// leaveFailed leaves a task failed, even if it had been set back.
func (s *scheduler) leaveFailed(j *job) {
	if j.Status == task.Pending {
		j.Status = task.Failed
		j.attempt.record()
	}
}
