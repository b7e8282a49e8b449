package runner

import (
	"fmt"
	"slices"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

// RefreshBlocked gives each blocked task the present state of the dependencies that blocked it. A task whose
// dependencies have all completed since is pending.
func RefreshBlocked(tasks []task.Task) []task.Task {
	tasks = slices.Clone(tasks)
	byID := map[string]*task.Task{}
	for i := range tasks {
		byID[tasks[i].ID] = &tasks[i]
	}
	visited := map[string]bool{}
	var refresh func(t *task.Task)
	refresh = func(t *task.Task) {
		isUnknown := func(id string) bool { return byID[id] == nil }
		if visited[t.ID] || t.Status != task.Blocked || len(t.BlockedBy) == 0 || slices.ContainsFunc(t.BlockedBy, isUnknown) {
			return
		}
		visited[t.ID] = true
		for _, id := range t.BlockedBy {
			need := byID[id]
			refresh(need)
			if need.Status != task.Completed {
				t.Detail = fmt.Sprintf("it depends on %s (%s)", id, need.Status)
				return
			}
		}
		t.Status = task.Pending
		t.Detail = "it was blocked by " + text.FirstFew(t.BlockedBy) + ", and can now start"
	}
	for i := range tasks {
		refresh(&tasks[i])
	}
	return tasks
}

// blockDependents blocks each queued job that its dependencies will never let start in this run.
func (r *run) blockDependents() {
	for _, j := range r.jobs {
		r.blockIfNeedIncomplete(j)
		r.blockIfCannotStack(j)
	}
}

// blockIfNeedIncomplete blocks a queued job that has a dependency which will not complete.
func (r *run) blockIfNeedIncomplete(j *job) {
	if !j.queued || j.isClaimedElsewhere() {
		return
	}
	blockers := view.Select(j.needs, (*job).willNotComplete)
	if len(blockers) == 0 {
		return
	}
	for _, blocker := range blockers {
		j.BlockedBy = append(j.BlockedBy, blocker.spec.ID)
	}
	r.block(j, fmt.Sprintf("it depends on %s (%s)", blockers[0].spec.ID, blockers[0].whyIncomplete()))
}

// blockIfCannotStack blocks a queued job whose pull request would have to be stacked on several branches.
func (r *run) blockIfCannotStack(j *job) {
	if !r.PR || !j.queued || j.HasFinishedOnce() || slices.ContainsFunc(j.needs, (*job).mayYetComplete) {
		return
	}
	if unlanded := j.unlandedNeeds(); len(unlanded) > 1 {
		r.block(j, "its pull request can be stacked on only one of "+text.FirstFew(unlanded)+": land the others, and run work again")
	}
}

func (r *run) block(j *job, why string) {
	j.queued = false
	j.otherClaim = nil
	j.Status = task.Blocked
	j.Detail = why
	if err := r.save(j); err != nil {
		r.w.Log.Warn(err.Error())
	}
}

// willNotComplete reports whether a job has ended without completing.
func (j *job) willNotComplete() bool {
	if j.theirResult != nil {
		return j.theirResult.Failed
	}
	return !j.mayYetComplete() && j.Status != task.Completed
}

// whyIncomplete says why a job is not complete.
func (j *job) whyIncomplete() string {
	switch {
	case j.theirResult != nil:
		return "failed on " + j.theirResult.Machine
	case j.outside && j.spec.Status == spec.Paused:
		return j.spec.PausedBecause
	case j.Status != "":
		return string(j.Status)
	case j.spec.Path != "":
		return "not done, and not in this run: " + j.spec.Path
	}
	return "unknown"
}
