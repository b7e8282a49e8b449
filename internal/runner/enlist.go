package runner

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/spec"
)

// enlist decides which tasks are to run, and takes their locks.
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
		byID[s.ID], r.jobs = j, append(r.jobs, j)
		if err := r.admit(ctx, j); err != nil {
			return err
		}
		for _, id := range s.DependsOn {
			if byID[id] == nil { // It may have been completed by an earlier run.
				earlier, err := r.store.load(id)
				if byID[id] = (&job{Task: earlier}); err != nil {
					return err
				}
			}
			j.needs = append(j.needs, byID[id])
		}
	}
	return nil
}

func (r *run) admit(ctx context.Context, j *job) (err error) {
	s := j.spec
	if !r.DryRun {
		if j.lock, err = r.store.lock(s.ID); err != nil {
			return err
		}
	}
	if j.Task, err = r.store.load(s.ID); err != nil {
		return err
	}
	var unmerged string
	if j.Stage == finished && !j.Merged && (r.Merge || j.Hash != s.Hash()) {
		if unmerged, err = r.unmergedTip(ctx, j.Task); err != nil {
			return err
		}
	}
	switch {
	case s.Status == spec.Completed || s.Status == spec.Cancelled:
		j.Task = Task{ID: s.ID, Status: Status(s.Status), Detail: "its spec says so", Skipped: true}
	case j.Status == Completed && j.Hash == s.Hash() && unmerged == "":
		j.Skipped = true
	case unmerged != "" && j.Hash != s.Hash() && (j.Spec != s.Path && disk.Exists(j.Spec) || j.Tip != "" && j.Tip != unmerged):
		// Starting afresh would put finished work, or someone's commits on top of it, into a rescue that expires.
		j.Status, j.Detail = Blocked, fmt.Sprintf("the branch %s holds unmerged work for %s: merge or delete it first", j.Branch, j.Spec)
	case j.lock == nil && !r.DryRun:
		j.Task = Task{ID: s.ID, Status: Blocked, Detail: "another run has this task"}
	default:
		if j.Hash != s.Hash() {
			j.Stage = ""
		}
		j.Spec, j.Hash, j.Status, j.Detail, j.waiting = s.Path, s.Hash(), Pending, "", true
		return r.save(j)
	}
	if j.lock != nil {
		j.lock.Unlock()
		j.lock = nil
	}
	return nil
}

// unmergedTip returns the tip of a task's branch, unless that is gone or has landed.
func (r *run) unmergedTip(ctx context.Context, task Task) (string, error) {
	tip, err := r.w.Tip(ctx, task.attempt())
	if tip == "" {
		return "", err
	}
	if landed, _ := r.w.Landed(ctx, tip); landed {
		return "", nil
	}
	return tip, nil
}
