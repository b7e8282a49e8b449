package runner

import (
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/work/flow"
)

// commitsOutsideSlots reports whether the next task may start while one is being committed and removed. The run must
// have no step after the commit, and no set-up or hook that may rely on the limit to the number of worktrees.
func (r *run) commitsOutsideSlots() bool {
	hasMoreSteps := r.Rounds > 0 || r.Verify != "" || r.Merge || r.PR || r.Push
	hasHooks := r.hasSetUp || r.w.Config.Commands.PreRemove != ""
	return r.Parallel > 1 && !hasMoreSteps && !hasHooks
}

// announceStep shows a job's next step in the progress lines, and wakes the scheduler in case a slot has come free.
func (r *run) announceStep(j *job, step flow.Step) {
	if step == flow.End && j.hasLeftSlot() { // Changing its activity would make it count as holding a slot again.
		return
	}
	j.activity.Store(&step)
	select {
	case r.stepped <- struct{}{}:
	default:
	}
}

// hasLeftSlot reports whether a job's agent has succeeded, so that only git has work left to do.
func (j *job) hasLeftSlot() bool {
	step := j.activity.Load()
	return step != nil && *step == flow.Commit
}

// hasFreeSlot reports whether another job may start. Slow commit hooks can at most double the number of worktrees.
func (s *scheduler) hasFreeSlot() bool {
	slots := max(s.Parallel, 1)
	if s.stepped == nil {
		return len(s.running) < slots
	}
	committing := len(view.Select(s.running, (*job).hasLeftSlot))
	return len(s.running)-committing < slots && len(s.running) < 2*slots
}
