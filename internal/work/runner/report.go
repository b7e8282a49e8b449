package runner

import (
	"errors"
	"fmt"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/guard"
)

// notPushed is the Detail of a finished task whose branch could not be pushed.
const notPushed = "it is finished, but was not pushed; the next run tries again"

// AsShared corrects a task's state with what the board says about it, as of the last fetch.
func AsShared(v *view.View, t task.Task) task.Task {
	w := v.Workspace
	done := v.Shared.Board.TaskNamed(t.ID)
	switch {
	case !w.SharesClaims() || t.Status == task.InProgress:
	case t.Status == task.Completed && share.HasUnpushedResult(w, t.ID):
		if !task.NewStore(w.State).RunLives(t.Run) { // A live run is about to push it.
			t.Status = task.NeedsAttention
			t.Detail = notPushed
		}
	case t.Status == task.Completed:
		if rival, found := rivalOf(t, v.Shared); found {
			t.Detail = describeRival(rival, t)
		}
	case done.Completes(t.Hash) && (t.Lost || done.Run != t.Run):
		t.Status = task.Completed
		t.Detail = "it was done on " + done.Machine
		t.Lost = false
	}
	return t
}

// rivalOf returns another run's result for a task, if the board has that result instead of
// ours and our work has not landed.
func rivalOf(t task.Task, shared view.Shared) (done board.Task, found bool) {
	done = shared.Board.TaskNamed(t.ID)
	isAnother := !done.Failed && done.Run != t.Run && done.Tip != t.Tip
	return done, isAnother && !t.Merged && (done.Completes(t.Hash) || done.Supersedes(t.Hash, shared.Clone))
}

func describeRival(rival board.Task, t task.Task) string {
	if rival.Hash != t.Hash {
		return "a newer version of its spec was done on " + rival.Machine + ", whose work the remote has instead of this"
	}
	return "it was also done on " + rival.Machine + ", whose work the remote has instead of this"
}

func warnOfRival(v *view.View, t task.Task) {
	if rival, found := rivalOf(t, v.Shared); found {
		v.Workspace.Log.Warn("the task " + t.ID + ": " + describeRival(rival, t))
	}
}

// reportOthers adds to each job's result what other machines did with the task, and whether our branch was pushed.
// A task that another clone holds or has done does not affect the exit code, even if it failed there.
func (r *run) reportOthers() {
	for _, j := range r.jobs {
		switch {
		case j.theirResult != nil || j.isClaimedElsewhere():
			r.leaveToOthers(j)
		case !r.Push || j.Status != task.Completed:
		case !r.DryRun && share.HasUnpushedResult(r.w, j.ID):
			j.Status = task.NeedsAttention
			j.Detail = notPushed
			if why := r.whyNotPushed(j.ID); why != nil {
				j.Detail += ": " + problem.Summary(why)
			}
			r.callForAttention(j.Task)
		case j.Tip != "":
			if rival, found := r.rivalResult(j.Task); found {
				j.Detail = describeRival(rival, j.Task)
			}
		}
	}
}

// whyNotPushed returns the reason why one task's branch was not pushed, or else why the whole push failed.
func (r *run) whyNotPushed(id string) error {
	if unpushed, _ := errors.AsType[share.SkippedBranches](r.deliveryErr); unpushed[id] != nil {
		return unpushed[id]
	}
	return r.deliveryErr
}

// leaveToOthers ends a job that another machine has done or claimed. If the task's record
// cannot be changed, the task stays pending here.
func (r *run) leaveToOthers(j *job) {
	if j.lease != nil && j.Run == "" && !r.DryRun { // It was only ever queued here.
		_ = r.store.Delete(j.spec.ID)
	} else if j.Status == task.Pending { // It has an earlier attempt here.
		j.Detail = "another machine has taken it since its attempt here"
		_ = r.save(j)
	}
	j.Task = r.describeTheirTask(j)
}

// describeTheirTask describes a task that another machine has done or claimed.
func (r *run) describeTheirTask(j *job) task.Task {
	described := task.Task{ID: j.spec.ID, Skipped: true, Elsewhere: true}
	switch done := j.theirResult; {
	case done == nil:
		described.Status = task.InProgress
		described.Detail = fmt.Sprintf("%s has it; if that machine is gone: %s", guard.Holder(*j.otherClaim), r.releaseCommand(j.otherClaim))
	case done.Failed && done.Hash != j.spec.Hash():
		described.Status = task.Failed
		described.Detail = "a newer version of its spec failed on " + done.Machine + "; a run of that version retries it"
	case done.Failed:
		described.Status = task.Failed
		described.Detail = "it failed on " + done.Machine + "; a new run retries it"
	default:
		described.Status = task.Completed
		described.Branch = done.Branch
		described.Detail = "it was done on " + done.Machine
		if done.Hash != j.spec.Hash() {
			described.Detail = "a newer version of its spec was done on " + done.Machine
		}
	}
	return described
}
