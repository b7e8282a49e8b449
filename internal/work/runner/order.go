package runner

import (
	"slices"
	"time"

	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/work/task"
)

// mayYetComplete reports whether a job may yet complete, here or on another machine.
func (j *job) mayYetComplete() bool {
	return j.queued || j.running || j.following || j.suspect || j.otherClaim != nil
}

// unlandedNeeds lists the dependencies whose work is only on their branches. Call it only when no dependency
// is running, since it reads their tasks.
func (j *job) unlandedNeeds() []string {
	var ids []string
	for _, need := range j.needs {
		if need.Branch != "" && need.Stage == task.Finished && !need.Merged {
			ids = append(ids, need.ID)
		}
	}
	return ids
}

// ready reports whether a job can start now, or go on after a wait. Jobs whose files overlap run one after the other.
func (j *job) ready(running []*job) bool {
	sharesFiles := func(other *job) bool {
		_, _, overlap := glob.Overlap(j.spec.TargetFiles, other.spec.TargetFiles)
		return overlap
	}
	if j.following {
		return j.wakeEvent != nil && !slices.ContainsFunc(running, sharesFiles)
	}
	if !j.queued || j.otherClaim != nil {
		return false
	}
	// A job may be stacked on one dependency that waits for its pull request.
	holdsUp := func(need *job) bool { return need.mayYetComplete() && !need.awaitsNews() }
	if slices.ContainsFunc(j.needs, holdsUp) {
		return false
	}
	if slices.ContainsFunc(j.needs, (*job).mayYetComplete) && len(j.unlandedNeeds()) > 1 {
		return false
	}
	return !slices.ContainsFunc(running, sharesFiles)
}

// queue returns the jobs in the order in which they get to start: those that were set back come last, oldest first.
func (r *run) queue() []*job {
	return slices.SortedStableFunc(slices.Values(r.jobs), func(a, b *job) int { return a.queueTime().Compare(b.queueTime()) })
}

func (j *job) queueTime() time.Time {
	if !j.queued { // A running job's attempt may be writing to the task, so it must not be read here.
		return time.Time{}
	}
	return j.SetBackAt
}
