package runner

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

// job is a task in this run.
type job struct {
	task.Task
	spec spec.Spec
	// lease is nil if this run may neither run the task nor save its state.
	lease *lease.Lease
	needs []*job
	// outside is set for a task that is only a dependency of this run's tasks.
	outside bool
	// inAnotherRun is set if another run in this clone has the task.
	inAnotherRun bool
	// dropsWork is set if the job starts afresh, and so replaces finished work that never landed.
	dropsWork bool
	// activity is what its attempt is doing, for the progress lines.
	activity atomic.Pointer[flow.Step]
	// attempt, dependencies and started are set when the job starts.
	attempt      *attempt
	dependencies []dependency
	started      time.Time

	// Only the scheduler uses the fields below. The fields above belong to the job's attempt while it runs.

	// queued is set until the job starts or is found blocked.
	queued  bool
	running bool
	// since is when the job got its slot, or began to wait for another machine.
	since time.Time
	// following is set while the job waits for its pull request.
	following bool
	// awaitedTip is the commit whose checks and reviews the job waits for. pushedAt is when that wait began.
	awaitedTip string
	pushedAt   time.Time
	// wakeEvent is the event that ends the wait, or nil if there is none yet.
	wakeEvent *flow.Event
	// suspect is set while the job's failure may be due to a broken agent, and not to the task (breaker.go).
	suspect bool
	// requeued is set once a suspect job has been queued again. That happens only once in a run.
	requeued bool
	// Under Push, otherClaim is another machine's claim on the task or its files. theirResult is the result that
	// the board has for the task.
	otherClaim  *claimfile.Claim
	theirResult *board.Task
	// awaitedClaim is the id of the claim that the job is waiting for.
	awaitedClaim string
	// failedRun is the run in which the task had failed, as the board said when this run began. The job may
	// retry that failure, but not a later one.
	failedRun string
	// claimDenied is set if the remote did not grant the task to the attempt. claimedAt is when the attempt asked.
	claimDenied bool
	claimedAt   time.Time
	// stop ends the step that it is taking.
	stop context.CancelCauseFunc
}

func (j *job) release() {
	j.lease.Release()
	j.lease = nil
}

func (r *run) releaseTasks() {
	for _, j := range r.jobs {
		j.release()
	}
}

// save stores a job's state, if the task is ours.
func (r *run) save(j *job) error {
	if j.lease == nil || r.DryRun {
		return nil
	}
	return r.store.Save(j.Task)
}
