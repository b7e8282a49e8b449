package runner

import (
	"fmt"
	"slices"

	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/glob"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/spec"
	"github.com/activework/activework/internal/work/task"
)

// blockDependents blocks each waiting job that has a dependency which will not complete.
func (r *run) blockDependents() {
	for _, j := range r.jobs {
		if i := slices.IndexFunc(j.needs, (*job).willNotComplete); j.waiting && i >= 0 && !j.isClaimedElsewhere() {
			for _, need := range view.Select(j.needs, (*job).willNotComplete) {
				j.BlockedBy = append(j.BlockedBy, need.spec.ID)
			}
			r.block(j, fmt.Sprintf("it depends on %s (%s)", j.needs[i].spec.ID, j.needs[i].whyIncomplete()))
		}
		if !r.PR || !j.waiting || j.HasFinishedOnce() || slices.ContainsFunc(j.needs, (*job).unfinished) {
			continue
		}
		if unlanded := j.unlandedNeeds(); len(unlanded) > 1 {
			r.block(j, "its pull request can be stacked on only one of "+text.FirstFew(unlanded)+": land the others, and run work again")
		}
	}
}

func (r *run) block(j *job, why string) {
	j.waiting = false
	j.otherClaim = nil
	j.Status = task.Blocked
	j.Detail = why
	if err := r.save(j); err != nil {
		r.w.Log.Warn(err.Error())
	}
}

// unfinished reports whether a job may yet complete, here or on another machine.
func (j *job) unfinished() bool {
	return j.waiting || j.running || j.following || j.suspect || j.otherClaim != nil
}

// unlandedNeeds lists the dependencies whose work is only on their branches. None of them may be running.
func (j *job) unlandedNeeds() []string {
	var ids []string
	for _, need := range j.needs {
		if need.Branch != "" && need.Stage == task.Finished && !need.Merged {
			ids = append(ids, need.ID)
		}
	}
	return ids
}

// willNotComplete reports whether a job has ended without completing.
func (j *job) willNotComplete() bool {
	if j.theirResult != nil {
		return j.theirResult.Failed
	}
	return !j.unfinished() && j.Status != task.Completed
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

// ready reports whether a job can start now, or go on after a wait. Jobs whose files overlap run one after the other.
func (j *job) ready(running []*job) bool {
	sharesFiles := func(other *job) bool {
		_, _, overlap := glob.Overlap(j.spec.TargetFiles, other.spec.TargetFiles)
		return overlap
	}
	if j.following {
		return j.news != nil && !slices.ContainsFunc(running, sharesFiles)
	}
	if !j.waiting || j.otherClaim != nil {
		return false
	}
	// A job may be stacked on one dependency that waits for its pull request.
	holdsUp := func(need *job) bool { return need.unfinished() && !need.awaitsNews() }
	if slices.ContainsFunc(j.needs, holdsUp) || slices.ContainsFunc(j.needs, (*job).unfinished) && len(j.unlandedNeeds()) > 1 {
		return false
	}
	return !slices.ContainsFunc(running, sharesFiles)
}
