package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

// planJobs decides which tasks are to run, and takes their leases. The specs are in
// the order of their dependencies.
func (r *run) planJobs(ctx context.Context, specs []spec.Spec) error {
	if !r.DryRun || r.store.Exists() {
		turn, err := r.waitForTasksTurn(ctx)
		if err != nil {
			return err
		}
		defer turn.End()
		if _, err := r.windUpDeadRuns(ctx); err != nil {
			return err
		}
	}
	all, err := r.loadJobs(specs)
	if err != nil {
		return err
	}
	v, err := view.Load(ctx, r.w)
	if err != nil {
		return err
	}
	stored := make([]task.Task, len(all))
	for i, j := range all {
		stored[i] = j.Task
	}
	current, err := Current(ctx, v, stored)
	if err != nil {
		return err
	}
	for i, j := range all {
		j.Task = current[i]
		r.ignoreEarlyDone(j)
		if err := r.queueOrSkip(j, stored[i]); err != nil {
			return err
		}
	}
	if r.DryRun {
		r.releaseTasks()
	}
	return nil
}

// loadJobs makes the run's jobs. It returns them along with their dependencies from outside the run.
func (r *run) loadJobs(specs []spec.Spec) (all []*job, err error) {
	byID := map[string]*job{}
	for _, s := range specs {
		j := &job{spec: s}
		r.jobs = append(r.jobs, j)
		if !r.DryRun || r.store.Exists() {
			if j.lease, err = r.store.TryLease(s.ID); err != nil {
				return nil, err
			}
			j.inAnotherRun = j.lease == nil
		}
		byID[s.ID] = j
		all = append(all, j)
		for _, id := range s.DependsOn {
			if byID[id] == nil {
				byID[id] = &job{spec: s.FindNearby(id), outside: true}
				all = append(all, byID[id])
			}
			j.needs = append(j.needs, byID[id])
		}
	}
	for _, j := range all {
		if j.Task, err = r.store.Load(j.spec.ID); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// queueOrSkip queues a job, or records why the job does not run. Stored is the task as it was on disk.
func (r *run) queueOrSkip(j *job, stored task.Task) error {
	s := j.spec
	hasNotes, err := r.hasNotes(j.Task)
	if err != nil {
		return err
	}
	if hasNotes && r.Push && j.Status == task.Completed && !j.outside { // Other machines may have built on its result.
		r.w.Log.Warn("the note for " + j.ID + " waits for a run without --push")
		hasNotes = false
	}
	toVerify := r.needsVerify(j.Task)
	if toVerify && r.Push && !j.outside {
		r.w.Log.Warn(j.ID + " was completed without this verify command, and a run without --push checks it")
		toVerify = false
	}
	unmerged := j.HasFinishedOnce() && j.Branch != "" && !j.Merged
	// A job runs again if it is built on work that a dependency now drops. Under Push it does not, since other
	// machines may have built on the job's own work.
	hasDroppedWork := unmerged && !r.Push && slices.ContainsFunc(j.needs, func(need *job) bool { return need.dropsWork })
	startsOver := r.Fresh && j.Status != task.Completed && !j.Merged && !j.Lost
	changed := !j.MatchesSpec(s.Hash()) || hasDroppedWork || startsOver
	ofAnotherSpec := j.Spec != s.Path && disk.Exists(j.Spec)
	builtUpon := j.Tip != "" && j.Tip != j.BranchTip
	mustPropose := r.PR && (j.Pull == nil || j.Pull.Tip != j.BranchTip)
	toDeliver := unmerged && (r.Merge || r.follows() || mustPropose)
	// A run that died after its merge, or a merge on the forge, leaves the branch behind.
	diedAfterMerge := stored.Merge && stored.Status == task.Pending
	mergesPull := r.PR && r.Merge && j.Pull != nil
	toTidy := j.Merged && j.BranchTip != "" && (diedAfterMerge || mergesPull)
	hasMoreToDo := toDeliver || toTidy || toVerify || hasNotes && !j.Merged
	switch {
	case s.Status == spec.Completed && unmerged && j.Status == task.Completed && r.Parallel > 0:
		j.Skipped = true // It keeps its record, since its dependents still need its branch.
	case s.IsClosed():
		j.Task = task.Task{ID: s.ID, Status: task.Status(s.Status), Detail: "its spec says so", Skipped: true, InPlace: j.InPlace}
	case j.outside:
	case s.Status == spec.Paused:
		j.Task = task.Task{ID: s.ID, Status: task.Blocked, Detail: s.PausedBecause, Skipped: true}
	case j.Spec != s.Path && slices.Contains(j.LandedSpecHashes, s.Hash()):
		j.Task = task.Task{ID: s.ID, Status: task.Completed, Detail: "it has landed", Merged: true, Skipped: true}
	case j.Lost && !changed:
	case j.Status == task.Completed && !changed && !hasMoreToDo:
		j.Skipped = true
		if j.Merged && !stored.Merged {
			return r.saveAndRelease(j)
		}
	case j.Status == task.Completed && !changed && unmerged && j.BranchTip == "":
		markLost(&j.Task)
	case changed && unmerged && j.BranchTip != "" && (ofAnotherSpec || builtUpon):
		// Starting afresh would put finished work, or someone's commits on top of it, into a rescue that expires.
		j.Status = task.Blocked
		j.Detail = fmt.Sprintf("the branch %s holds unmerged work for %s: merge or delete it first", j.Branch, j.Spec)
	case j.inAnotherRun:
		j.Task = task.Task{ID: s.ID, Status: task.Blocked, Detail: "another run has this task"}
	default:
		if changed && j.Merged && j.Spec != s.Path {
			j.LandedSpecHashes = append(j.LandedSpecHashes, cmp.Or(j.EditedHash, j.Hash))
		}
		if changed {
			j.EditedHash = ""
			j.dropsWork = unmerged
			j.Stage = ""
			j.Branch = stored.Branch // Use the recorded name: a branch that the user has renamed is theirs to keep.
			j.Merged = false
			j.Feedback = nil
		}
		return r.enqueue(j)
	}
	j.release()
	return nil
}

func (r *run) saveAndRelease(j *job) error {
	defer j.release()
	return r.save(j)
}

func (r *run) enqueue(j *job) error {
	j.Spec = j.spec.Path
	j.Hash = j.spec.Hash()
	j.TargetFiles = j.spec.TargetFiles
	j.Status = task.Pending
	j.BlockedBy = nil
	if j.SetBackAt.IsZero() { // Otherwise it shows its error until it has been tried again.
		j.Detail = ""
	}
	j.Lost = false
	j.queued = true
	if r.DryRun {
		return nil
	}
	return errors.Join(r.store.ClearStop(j.ID), r.save(j))
}
