package landed

import (
	"maps"
	"slices"
)

// exactMatch finds a run that changes the same paths as the branch, from and
// to the same versions. It returns nil if there is none.
func (h *history) exactMatch(q *query) *run {
	var best *run
	fingerprint := func(d *diff) uint64 { return d.fingerprint }
	for r := range h.runsAddingUpTo(q, q.net.fingerprint, fingerprint) {
		if maps.Equal(h.netChangeOf(r), q.netByPath) && !h.trunkHasDraft(q, r) {
			best = h.betterMatch(q, best, r)
		}
	}
	return best
}

// trunkHasDraft reports whether trunk received a draft outside the run. A draft is a version of a file that the
// branch later undid. The run may then match the branch, although the undoing has not landed.
func (h *history) trunkHasDraft(q *query, r run) bool {
	if !h.mayHaveTakeBack(q, r) {
		return false
	}
	inRun := h.commitsOf(r)
	// The branch's changes come newest first, so these two maps say what it did after the change at hand.
	finalVersion := map[pathID]versionID{}
	madeLater := map[change]bool{}
	for commit, own := range h.ownChanges(q.branchWork) {
		if _, seen := finalVersion[own.path]; !seen {
			finalVersion[own.path] = own.new
		}
		madeLater[own] = true

		net, inNet := q.netByPath[own.path]
		atEndOfNet := inNet && (own.new == net.new || own.new == net.old)
		if own.new == finalVersion[own.path] || atEndOfNet {
			continue // This version is no draft.
		}
		reverted := madeLater[change{path: own.path, old: own.new, new: own.old}]
		for i, theirs := range h.trunkChangesWithRenames(q.branchWork, own.path) {
			// A copy of a reverted commit counts even if trunk's file differs elsewhere.
			received := theirs.new == own.new || (reverted && h.trunk[i].Identity == commit.Identity)
			if !received || slices.Contains(inRun, i) {
				continue
			}
			// If trunk had the draft before the run and the run replaced it, the draft came from a parent branch.
			replacedByRun := inNet && i >= r.newest
			if !replacedByRun {
				return true
			}
		}
	}
	return false
}
