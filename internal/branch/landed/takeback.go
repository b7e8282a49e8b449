package landed

import (
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// A take-back is a commit that undoes something which trunk has received from
// the branch. The rest of the branch can still match a run, but it has not landed.

// mayHoldTakeBack reports whether the branch must be checked for a take-back.
//
// A run that is newer than the branch brought it to trunk as it finally was.
// Whatever the branch had dropped by then is no take-back, even if other work
// adds it to trunk. The exception is a branch whose commits were copied to trunk
// outside the run: the undoing may never have been pushed.
func (h *history) mayHoldTakeBack(q *query, r run) bool {
	landedAt := h.trunk[r.newest].Time
	notOlder := func(commit *git.Commit) bool { return commit.Time >= landedAt }
	return slices.ContainsFunc(q.commits, notOlder) || h.hasCopyOutside(q, r)
}

// betterMatch chooses between the match so far, if any, and another one. It
// keeps the first, unless only the other is clear of take-backs.
func (h *history) betterMatch(q *query, best *run, other run) *run {
	if best == nil {
		return &other
	}
	if h.mayHoldTakeBack(q, *best) && !h.mayHoldTakeBack(q, other) {
		return &other
	}
	return best
}

// hasCopyOutside reports whether trunk has a rebased or cherry-picked copy of
// one of the branch's commits that is not part of the run.
func (h *history) hasCopyOutside(q *query, r run) bool {
	own := map[string]bool{}
	for _, commit := range q.commits {
		own[commit.Identity] = true
	}
	inRun := h.commitsOf(r)
	for _, i := range q.fitting {
		if own[h.trunk[i].Identity] && !slices.Contains(inRun, i) {
			return true
		}
	}
	return false
}
