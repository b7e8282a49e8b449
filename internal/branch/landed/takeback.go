package landed

import (
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// A take-back is a commit that undoes something which trunk has already received from the branch. The branch's net
// change can still match a run, although the take-back has not landed.

// mayHaveTakeBack reports whether the branch must be checked for a take-back.
//
// If the run is newer than every commit of the branch, it brought the finished branch to trunk. What the branch
// had dropped by then is no take-back, even if other work adds it to trunk. There is one exception: if commits of
// the branch were copied to trunk outside the run, the undoing may never have been pushed.
func (h *history) mayHaveTakeBack(q *query, r run) bool {
	landedAt := h.trunk[r.newest].Time
	notOlder := func(commit *git.Commit) bool { return commit.Time >= landedAt }
	return slices.ContainsFunc(q.commits, notOlder) || h.hasCopyOutside(q, r)
}

// betterMatch chooses between the best match so far, which may be nil, and another run. The other run wins only if
// it needs no check for take-backs and the best match does.
func (h *history) betterMatch(q *query, best *run, other run) *run {
	if best == nil {
		return &other
	}
	if h.mayHaveTakeBack(q, *best) && !h.mayHaveTakeBack(q, other) {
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
