package app

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/merge"
	"github.com/activework/activework/internal/work/task"
)

// landInBatches offers the branches to one batch after another, until each has landed or failed.
func (m *merging) landInBatches(ctx context.Context) {
	for ctx.Err() == nil {
		candidates := m.candidates()
		if len(candidates) == 0 {
			return
		}
		for _, result := range merge.LandBatch(ctx, m.w, candidates, m.Request) {
			at := slices.IndexFunc(m.tasks, func(t task.Task) bool { return t.Branch == result.Branch })
			m.recordResult(ctx, &m.tasks[at], result.Merged, result.Err)
		}
	}
}

// candidates returns the branches that may still land, and blocks those whose dependency has failed.
func (m *merging) candidates() []merge.Candidate {
	var candidates []merge.Candidate
	for i := range m.tasks {
		t := &m.tasks[i]
		if t.Status != task.Pending || m.blockIfDependencyFailed(t) {
			continue
		}
		candidate := merge.Candidate{Branch: t.Branch}
		for _, earlier := range m.tasks[:i] {
			if earlier.Status == task.Pending && slices.Contains(m.needs[t.Branch], earlier.Branch) {
				candidate.Needs = append(candidate.Needs, earlier.Branch)
			}
		}
		candidates = append(candidates, candidate)
	}
	return candidates
}
