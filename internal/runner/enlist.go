package runner

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/spec"
	"github.com/activework/activework/internal/task"
)

// enlist decides which tasks are to run, and takes their locks. The specs are in
// the order of their dependencies.
func (r *run) enlist(ctx context.Context, specs []spec.Spec) error {
	if !r.DryRun {
		queue, err := r.queue(ctx)
		if err != nil {
			return err
		}
		defer queue.Unlock()
		if _, err := r.windUpDeadRuns(ctx); err != nil {
			return err
		}
	}
	byID := map[string]*job{}
	for _, s := range specs {
		j := &job{spec: s}
		byID[s.ID] = j
		r.jobs = append(r.jobs, j)
		if err := r.admit(ctx, j); err != nil {
			return err
		}
		for _, id := range s.DependsOn {
			if byID[id] == nil { // It may have been completed by an earlier run.
				earlier, err := r.store.Load(id)
				if err != nil {
					return err
				}
				byID[id] = &job{Task: earlier}
			}
			j.needs = append(j.needs, byID[id])
		}
	}
	return nil
}

// admit loads a job's task, and either queues it or says why it does not run.
func (r *run) admit(ctx context.Context, j *job) (err error) {
	s := j.spec
	if !r.DryRun {
		if j.lock, err = r.store.TryLock(s.ID); err != nil {
			return err
		}
	}
	if j.Task, err = r.store.Load(s.ID); err != nil {
		return err
	}
	changed := j.Hash != s.Hash()
	var unmerged string
	if j.Stage == task.Finished && !j.Merged && (r.Merge || changed) {
		if unmerged, err = unmergedTip(ctx, r.w, j.Task); err != nil {
			return err
		}
	}
	ofAnotherSpec := j.Spec != s.Path && disk.Exists(j.Spec)
	builtUpon := j.Tip != "" && j.Tip != unmerged
	switch {
	case s.Status == spec.Completed || s.Status == spec.Cancelled:
		j.Task = task.Task{ID: s.ID, Status: task.Status(s.Status), Detail: "its spec says so", Skipped: true}
	case j.Status == task.Completed && !changed && unmerged == "":
		j.Skipped = true
	case unmerged != "" && changed && (ofAnotherSpec || builtUpon):
		// Starting afresh would put finished work, or someone's commits on top of it, into a rescue that expires.
		j.Status = task.Blocked
		j.Detail = fmt.Sprintf("the branch %s holds unmerged work for %s: merge or delete it first", j.Branch, j.Spec)
	case j.lock == nil && !r.DryRun:
		j.Task = task.Task{ID: s.ID, Status: task.Blocked, Detail: "another run has this task"}
	default:
		return r.enqueue(j, changed)
	}
	j.unlock()
	return nil
}

func (r *run) enqueue(j *job, specChanged bool) error {
	if specChanged {
		j.Stage = ""
	}
	j.Spec = j.spec.Path
	j.Hash = j.spec.Hash()
	j.Status = task.Pending
	j.Detail = ""
	j.waiting = true
	return r.save(j)
}
