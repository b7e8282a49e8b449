package runner

import (
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/work/flow"
)

// commitsOutsideSlots reports whether the next task may start while one is being committed and removed. That is so if
// nothing can send a task back to its agent, no task starts from another's result, and no hook counts on the limit.
func (r *run) commitsOutsideSlots() bool {
	hasMoreSteps := r.Rounds > 0 || r.Verify != "" || r.Merge || r.PR || r.Push
	hasHooks := r.hasSetUp || r.w.Config.Commands.PreRemove != ""
	return r.Parallel > 1 && !hasMoreSteps && !hasHooks
}

// noteStep is called by a job's attempt before each step.
func (r *run) noteStep(j *job, step flow.Step) {
	if step == flow.End && j.hasLeftSlot() {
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
