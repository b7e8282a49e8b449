package runner

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/guard"
)

// Under Push, the runs of several machines split one list of specs. The board
// says which tasks are taken and which are done.

const (
	// defaultWait is how long a task waits for another machine, unless the run has a time limit.
	defaultWait = 30 * time.Minute
	// The pause between two fetches of the board starts at firstBoardPause, and doubles up to longestBoardPause.
	firstBoardPause   = 250 * time.Millisecond
	longestBoardPause = 10 * time.Second
)

// readBoard tells the jobs that have not started what other machines have done and claimed.
func (r *run) readBoard(shared view.Shared) {
	for _, j := range r.jobs {
		for _, need := range j.needs {
			if need.outside && need.Status != task.Completed && need.theirResult == nil {
				need.updateFromBoard(shared)
			}
		}
		if j.queued || j.otherClaim != nil {
			j.updateFromBoard(shared)
		}
	}
}

func (j *job) updateFromBoard(shared view.Shared) {
	done := shared.Board.TaskNamed(j.spec.ID)
	if done.LeavesNothingToRun(j.spec.Hash(), shared.Clone, j.failedRun) || j.outside && done.ID != "" {
		j.endedElsewhere(done)
		return
	}
	j.otherClaim = nil
	for _, other := range shared.Others {
		_, _, overlap := glob.Overlap(other.Files, j.spec.TargetFiles)
		if other.ID == j.spec.ID || other.Run != "" && overlap && j.otherClaim == nil && !j.outside {
			j.otherClaim = &other.Claim
		}
	}
}

// unpushedNeed returns a dependency that was finished here and whose branch is not pushed yet, or nil.
func (r *run) unpushedNeed(j *job) *job {
	for _, need := range j.needs {
		if need.theirResult == nil && share.HasUnpushedResult(r.w, need.ID) {
			return need
		}
	}
	return nil
}

// rivalResult returns another run's result for a task that was completed here too, if the board has that instead of ours.
func (r *run) rivalResult(t task.Task) (done board.Task, found bool) {
	if !r.Push {
		return done, false
	}
	last, err := r.w.Board().Load()
	if err != nil {
		return done, false
	}
	return rivalOf(t, view.Shared{Copy: last, Clone: r.w.Board().CloneID()})
}

// endedElsewhere gives a job the result that the board has.
func (j *job) endedElsewhere(done board.Task) {
	j.queued = false
	j.otherClaim = nil
	j.theirResult = &done
}

// isClaimedElsewhere reports whether another machine has claimed the task itself, and not only some of its files.
func (j *job) isClaimedElsewhere() bool { return j.otherClaim != nil && j.otherClaim.ID == j.spec.ID }

// pushableTasks names the tasks whose branches this run pushes: its own, and those that they depend on.
func (r *run) pushableTasks() share.Run {
	shared := share.Run{ID: r.w.ID}
	for _, j := range r.jobs {
		shared.Tasks = append(shared.Tasks, j.spec.ID)
		shared.Tasks = append(shared.Tasks, j.spec.DependsOn...)
	}
	return shared
}

// reserve asks the remote for a job's task. It returns nil and no error if another machine has claimed or done the
// task. The job then goes back into the queue.
func (a *attempt) reserve(ctx context.Context, j *job) (*share.Reservation, error) {
	wanted := a.request(j).Claim
	j.claimedAt = time.Now().UTC().Truncate(time.Second)
	entry := board.NewEntry(claimfile.Claim{
		ID: a.ID, Task: wanted.Task, Files: wanted.Files, Branch: a.run.branchFor(a.ID), Owner: a.w.Owner, ClaimedAt: j.claimedAt, Run: a.run.w.ID,
	}, board.Holder{})
	reservation, err := a.run.pushableTasks().Ask(ctx, a.w, share.Want{Entry: entry, Hash: j.spec.Hash(), Retry: j.failedRun})
	if err != nil {
		return nil, fmt.Errorf("it could not be claimed: %w", err)
	}
	if reservation.Granted {
		return reservation, nil
	}
	reservation.Close()
	for _, rival := range reservation.Rivals {
		if rival.Run == "" && rival.ID != a.ID { // A person's claim is not worth waiting for.
			return nil, fmt.Errorf("its files are claimed by %s (%s)", rival.ID, guard.Holder(rival.Claim()))
		}
	}
	j.claimDenied = true
	return nil, nil
}

// waitingForOthers lists the jobs that are waiting for another machine.
func (s *scheduler) waitingForOthers() []*job {
	return view.Select(s.jobs, func(j *job) bool { return j.queued && j.waitsFor() != nil })
}

// waitsFor returns another machine's claim that must end before the job can start, or nil.
func (j *job) waitsFor() *claimfile.Claim {
	if j.isClaimedElsewhere() {
		return nil
	}
	for _, need := range j.needs {
		if need.isClaimedElsewhere() {
			return need.otherClaim
		}
	}
	return j.otherClaim
}

// pollBoard keeps the jobs in step with the board. It reports whether any is waiting for another machine.
func (s *scheduler) pollBoard(ctx context.Context) bool {
	if len(s.waitingForOthers()) > 0 && time.Now().After(s.nextBoardPoll) {
		s.boardPause = min(max(2*s.boardPause, firstBoardPause), longestBoardPause)
		if err := share.Refresh(ctx, s.w); err != nil && ctx.Err() == nil {
			s.w.Log.Warn(problem.Summary(err))
		}
		s.nextBoardPoll = time.Now().Add(s.boardPause)
	}
	if v, err := view.Load(ctx, s.w); err == nil { // Starting a task reports the error.
		s.readBoard(v.Shared)
	}

	limit := cmp.Or(s.Timeout, defaultWait)
	for _, j := range s.waitingForOthers() {
		claim := j.waitsFor()
		if j.awaitedClaim != claim.ID {
			j.awaitedClaim = claim.ID
			j.since = time.Now()
			s.boardPause = 0
			s.w.Log.Info(fmt.Sprintf("[%s] waiting for %s, which %s has", j.ID, claim.ID, claim.Machine))
		}
		if time.Since(j.since) > limit {
			s.block(j, fmt.Sprintf("it has waited %s for %s (%s); if that machine is gone: %s", limit, claim.ID, guard.Holder(*claim), s.releaseCommand(claim)))
		}
	}
	s.blockDependents()
	return len(s.waitingForOthers()) > 0 && ctx.Err() == nil
}

// releaseCommand returns the command that ends another machine's claim.
func (r *run) releaseCommand(claim *claimfile.Claim) string {
	return r.log.formatHint(problem.RunOn("", "release", claim.ID, "--force"))
}

// publishEnded pushes the results that were not pushed along with a later task's claim.
func (s *scheduler) publishEnded(ctx context.Context) {
	if !s.unsent || ctx.Err() != nil {
		return
	}
	s.unsent = false
	s.deliveryErr = s.pushableTasks().Push(ctx, s.w)
}

// queueResultForPush arranges for the task's result to be pushed when the task ends. It also ends the reservation, because
// the task's own record now keeps its claim on the board.
func (a *attempt) queueResultForPush() error {
	if a.endReservation == nil {
		return nil
	}
	defer a.endReservation()
	return share.QueueResultForPush(a.w, a.ID, a.Run)
}
