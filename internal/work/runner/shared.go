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
	// The board is fetched again after a pause that doubles from the first to the longest.
	firstPoll   = 250 * time.Millisecond
	longestPoll = 10 * time.Second
)

// readBoard updates the jobs that have not started from what other machines have done and hold.
func (r *run) readBoard(shared view.Shared) {
	for _, j := range r.jobs {
		for _, need := range j.needs {
			if need.outside && need.Status != task.Completed && need.theirs == nil {
				need.observe(shared)
			}
		}
		if j.waiting || j.holder != nil {
			j.observe(shared)
		}
	}
}

func (j *job) observe(shared view.Shared) {
	done := shared.Board.TaskNamed(j.spec.ID)
	if done.Settles(j.spec.Hash(), shared.Clone, j.retries) || j.outside && done.ID != "" {
		j.endedElsewhere(done)
		return
	}
	j.holder = nil
	for _, other := range shared.Others {
		_, _, overlap := glob.Overlap(other.Files, j.spec.TargetFiles)
		if other.ID == j.spec.ID || other.Run != "" && overlap && j.holder == nil && !j.outside {
			j.holder = &other.Claim
		}
	}
}

// unpushedNeed returns a task that the job depends on, and whose branch is finished here but has stayed behind. It may be nil.
func (r *run) unpushedNeed(j *job) *job {
	for _, need := range j.needs {
		if need.theirs == nil && share.IsOwed(r.w, need.ID) {
			return need
		}
	}
	return nil
}

// rivalResult returns another run's result for a task that was completed here too, if the board has that instead of ours.
func (r *run) rivalResult(j *job) (done board.Task, found bool) {
	if !r.Push {
		return done, false
	}
	last, err := r.w.Board().Load()
	if err != nil {
		return done, false
	}
	return rivalOf(j.Task, view.Shared{Copy: last, Clone: r.w.Board().CloneID()})
}

// endedElsewhere gives a job the result that the board has.
func (j *job) endedElsewhere(done board.Task) {
	j.waiting = false
	j.holder = nil
	j.theirs = &done
}

// heldItself reports whether another machine has the job's task, and not only some of its files.
func (j *job) heldItself() bool { return j.holder != nil && j.holder.ID == j.spec.ID }

// asShared names the tasks whose branches this run pushes: its own, and those that they depend on.
func (r *run) asShared() share.Run {
	shared := share.Run{ID: r.w.ID}
	for _, j := range r.jobs {
		shared.Tasks = append(shared.Tasks, j.spec.ID)
		shared.Tasks = append(shared.Tasks, j.spec.DependsOn...)
	}
	return shared
}

// reserve asks the remote for a job's task. Without the reservation, the job has a holder or a result.
func (a *attempt) reserve(ctx context.Context, j *job) (*share.Reservation, error) {
	wanted := a.request(j).Claim
	j.claimedAt = time.Now().UTC().Truncate(time.Second)
	entry := board.NewEntry(claimfile.Claim{
		ID: a.ID, Task: wanted.Task, Files: wanted.Files, Branch: a.run.branchFor(a.ID), Owner: a.w.Owner, ClaimedAt: j.claimedAt, Run: a.run.w.ID,
	}, board.Holder{})
	reservation, err := a.run.asShared().Ask(ctx, a.w, share.Want{Entry: entry, Hash: j.spec.Hash(), Retry: j.retries})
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
	j.turnedAway = true
	return nil, nil
}

// awaited lists the waiting jobs that only another machine can set going.
func (s *scheduler) awaited() []*job {
	return view.Select(s.jobs, func(j *job) bool { return j.waiting && j.waitsFor() != nil })
}

// waitsFor returns the claim of another machine that a job needs ended, or nil.
func (j *job) waitsFor() *claimfile.Claim {
	if j.heldItself() {
		return nil
	}
	for _, need := range j.needs {
		if need.heldItself() {
			return need.holder
		}
	}
	return j.holder
}

// followOthers keeps the jobs in step with the board. It reports whether any is waiting for another machine.
func (s *scheduler) followOthers(ctx context.Context) bool {
	if len(s.awaited()) > 0 && time.Now().After(s.nextPoll) {
		s.pause = min(max(2*s.pause, firstPoll), longestPoll)
		if err := share.Refresh(ctx, s.w); err != nil && ctx.Err() == nil {
			s.w.Log.Warn(problem.Summary(err))
		}
		s.nextPoll = time.Now().Add(s.pause)
	}
	if v, err := view.Load(ctx, s.w); err == nil { // Starting a task reports the error.
		s.readBoard(v.Shared)
	}

	limit := cmp.Or(s.Timeout, defaultWait)
	for _, j := range s.awaited() {
		holder := j.waitsFor()
		if j.awaiting != holder.ID {
			j.awaiting, j.since, s.pause = holder.ID, time.Now(), 0
			s.w.Log.Info(fmt.Sprintf("[%s] waiting for %s, which %s has", j.ID, holder.ID, holder.Machine))
		}
		if time.Since(j.since) > limit {
			s.block(j, fmt.Sprintf("it has waited %s for %s (%s); if that machine is gone: %s", limit, holder.ID, guard.Holder(*holder), s.freeing(holder)))
		}
	}
	s.blockDependents()
	return len(s.awaited()) > 0 && ctx.Err() == nil
}

// freeing returns the command that ends another machine's claim.
func (r *run) freeing(holder *claimfile.Claim) string {
	return r.log.spell(problem.RunOn("", "release", holder.ID, "--force"))
}

// publishEnded sends the results that no next claim has taken along.
func (s *scheduler) publishEnded(ctx context.Context) {
	if !s.unsent || ctx.Err() != nil {
		return
	}
	s.unsent = false
	s.deliveryErr = s.asShared().Push(ctx, s.w)
}

// undertake has the end of a reserved task published. From then on, its own record keeps its claim on the board.
func (a *attempt) undertake() error {
	if a.reserved == nil {
		return nil
	}
	defer a.reserved()
	return share.Undertake(a.w, a.ID, a.Run)
}
