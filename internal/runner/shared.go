package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/activework/activework/internal/board"
	"github.com/activework/activework/internal/claims"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/glob"
	"github.com/activework/activework/internal/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/share"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/task"
	"github.com/activework/activework/internal/trunk"
	"github.com/activework/activework/internal/workspace"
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

// joinOthers reads the board, and has the tasks that are complete only here published.
func (r *run) joinOthers(ctx context.Context) error {
	if !r.DryRun {
		if err := share.Refresh(ctx, r.w); err != nil {
			return err
		}
	}
	snap, err := snapshot.Load(ctx, r.w)
	if err != nil {
		return err
	}
	for _, j := range r.jobs {
		done := snap.Shared.Board.TaskNamed(j.spec.ID)
		if done.Failed {
			j.retries = done.Run
		}
		onlyHere := j.Status == task.Completed && j.Tip != "" && j.Branch != "" && !j.Merged && (done.Hash != j.Hash || done.Failed)
		if onlyHere && !r.DryRun {
			if err := share.Undertake(r.w, j.ID, j.Run); err != nil {
				return err
			}
		}
	}
	if r.DryRun {
		r.w.Log.Info("Other machines' tasks are as they were last fetched", problem.Run("refresh them", "status", "--fetch"))
	}
	r.readBoard(snap.Shared)
	return nil
}

// readBoard updates the jobs that have not started from what other machines have done and hold.
func (r *run) readBoard(shared snapshot.Shared) {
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

func (j *job) observe(shared snapshot.Shared) {
	done := shared.Board.TaskNamed(j.spec.ID)
	isThisSpec := done.Hash == j.spec.Hash() || j.outside && done.ID != ""
	if isThisSpec && (!done.Failed || done.Run != j.retries) {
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
	last, err := r.w.Board().Load()
	done = last.Board.TaskNamed(j.ID)
	return done, err == nil && r.Push && !j.Merged && done.Hash == j.Hash && !done.Failed && done.Run != j.Run && done.Tip != j.Tip
}

// endedElsewhere gives a job the result that the board has.
func (j *job) endedElsewhere(done board.Task) {
	j.waiting = false
	j.holder = nil
	j.theirs = &done
}

// heldItself reports whether another machine has the job's task, and not only some of its files.
func (j *job) heldItself() bool { return j.holder != nil && j.holder.ID == j.spec.ID }

// reserve asks the remote for a job's task. Without the reservation, the job has a holder or a result.
func (a *attempt) reserve(ctx context.Context, j *job) (*share.Reservation, error) {
	wanted := a.request(j).Claim
	j.claimedAt = time.Now().UTC().Truncate(time.Second)
	entry := board.NewEntry(claims.Claim{
		ID: a.ID, Task: wanted.Task, Files: wanted.Files, Branch: a.run.branchFor(a.ID), Owner: a.w.Owner, ClaimedAt: j.claimedAt, Run: a.run.w.ID,
	}, board.Holder{})
	reservation, err := share.Ask(ctx, a.w, share.Want{Entry: entry, Hash: j.spec.Hash(), Retry: j.retries})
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
	return snapshot.Select(s.jobs, func(j *job) bool { return j.waiting && j.waitsFor() != nil })
}

// waitsFor returns the claim of another machine that a job needs ended, or nil.
func (j *job) waitsFor() *claims.Claim {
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
	if snap, err := snapshot.Load(ctx, s.w); err == nil { // Starting a task reports the error.
		s.readBoard(snap.Shared)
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
func (r *run) freeing(holder *claims.Claim) string {
	return r.log.spell(problem.RunOn("", "release", holder.ID, "--force"))
}

// publishEnded sends the results that no next claim has taken along.
func (s *scheduler) publishEnded(ctx context.Context) {
	if !s.unsent || ctx.Err() != nil {
		return
	}
	s.unsent = false
	s.deliveryErr = share.Deliver(ctx, s.w)
}

// reportOthers puts what other machines have into the jobs' results, and says which of ours were not pushed.
func (r *run) reportOthers() {
	for _, j := range r.jobs {
		switch {
		case j.theirs != nil || j.heldItself():
			if j.lock != nil && j.Run == "" && !r.DryRun { // It was only ever queued here.
				_ = r.store.Delete(j.spec.ID)
			} else if j.Status == task.Pending { // It has an earlier attempt here.
				j.Status = task.Failed
				j.Detail = "its attempt here did not finish, and another machine has taken it since"
				_ = r.save(j) // Otherwise it stays pending.
			}
			j.Task = r.asOthers(j)
		case j.Status == task.Completed && !r.DryRun && share.IsOwed(r.w, j.ID):
			j.Status = task.NeedsAttention
			j.Detail = "it is finished, but was not pushed; the next run tries again"
			if r.deliveryErr != nil {
				j.Detail += ": " + problem.Summary(r.deliveryErr)
			}
		case j.Status == task.Completed && j.Tip != "":
			if done, found := r.rivalResult(j); found {
				j.Detail = "it was also done on " + done.Machine + ", whose work the remote has instead of this"
			}
		}
	}
}

// asOthers describes a task that another run has done, or holds.
func (r *run) asOthers(j *job) task.Task {
	described := task.Task{ID: j.spec.ID, Skipped: true, Elsewhere: true}
	switch done := j.theirs; {
	case done == nil:
		described.Status = task.InProgress
		described.Detail = fmt.Sprintf("%s has it; if that machine is gone: %s", guard.Holder(*j.holder), r.freeing(j.holder))
	case done.Failed:
		described.Status = task.Failed
		described.Detail = "it failed on " + done.Machine + "; a new run retries it"
	default:
		described.Status = task.Completed
		described.Branch = done.Branch
		described.Detail = "it was done on " + done.Machine
	}
	return described
}

// fetchWork returns the commit with the work of a task that another machine has done, or "" if trunk has that.
func (a *attempt) fetchWork(ctx context.Context, done board.Task) (string, error) {
	if !git.IsOID(done.Tip) || workspace.CheckName(done.Branch) != nil {
		return "", errors.New("its record on the remote names no commit")
	}
	present, err := a.w.Repo.Existing(ctx, []string{done.Tip})
	if err == nil && len(present) == 0 {
		if err = trunk.Fetch(ctx, a.w, a.w.Config.ClaimsRemote, done.Branch); err == nil {
			present, err = a.w.Repo.Existing(ctx, []string{done.Tip})
		}
	}
	if err != nil {
		return "", err
	}
	if len(present) == 0 {
		if err := a.checkLandedSince(ctx, done); err != nil {
			return "", err
		}
	}
	return a.unlessInBase(ctx, done.Tip)
}

// checkLandedSince looks for a task's commit after its branch has gone from the remote, as after a squash merge.
func (a *attempt) checkLandedSince(ctx context.Context, done board.Task) error {
	err := a.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
		return g.FetchObjects(ctx, a.w.Config.ClaimsRemote, done.Tip)
	})
	if err == nil {
		if onTrunk, err := hasLanded(ctx, a.w, done.Tip); onTrunk || err != nil {
			return err
		}
	}
	return fmt.Errorf("the remote no longer has it on the branch %s; if it has landed, give its spec the status completed", done.Branch)
}

// undertake has the end of a reserved task published. From then on, its own record keeps its claim on the board.
func (a *attempt) undertake() error {
	if a.reserved == nil {
		return nil
	}
	defer a.reserved()
	return share.Undertake(a.w, a.ID, a.Run)
}
