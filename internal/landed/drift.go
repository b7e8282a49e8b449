package landed

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/git"
)

// When trunk changed the same files first, no version matches. The proof is
// then that merging the branch onto a run's parent gives exactly the run's
// tree. Merges are slow, so fingerprints choose the few runs worth trying.
const (
	// maxRead bounds the commits whose files are read for one branch.
	maxRead = 1000
	// maxSameEdit and maxPartial bound the merges tried for one branch.
	maxSameEdit = 4
	maxPartial  = 2
)

// delay ranks a trunk commit by how soon after the branch's tip it was made.
func (h *history) delay(q *query, i int) uint64 { return uint64(h.trunk[i].Time - q.tip.Time) }

// nearest limits the fitting commits to those made soonest after the branch's tip.
func (h *history) nearest(q *query) []int {
	if len(q.fitting) <= maxRead {
		return q.fitting
	}
	slices.SortFunc(q.fitting, func(a, b int) int { return cmp.Or(cmp.Compare(h.delay(q, a), h.delay(q, b)), b-a) })
	return slices.Sorted(slices.Values(q.fitting[:maxRead]))
}

func (h *history) byMerging(ctx context.Context, queries []*query) error {
	diffs := map[*diff]bool{}
	for _, q := range queries {
		diffs[q.net] = true
		for _, i := range q.fitting {
			diffs[h.steps[i]] = true
		}
	}
	if err := h.loadLines(ctx, diffs); err != nil {
		return err
	}
	edits := make(map[*diff]uint64, len(diffs))
	for d := range diffs {
		edits[d] = h.edit(d.changes...)
	}
	type attempt struct {
		*query
		run run
	}
	var attempts []attempt
	var merges []git.Span
	for _, q := range queries {
		for _, r := range h.candidates(q, edits) {
			attempts = append(attempts, attempt{q, r})
			merges = append(merges, git.Span{From: h.trunk[r.first].Parents[0], To: q.tip.OID})
		}
	}
	trials, err := h.repo.TryMerges(ctx, merges)
	if err != nil {
		return err
	}
	for i, a := range attempts {
		a.err = cmp.Or(a.err, trials[i].Err)
		if a.match == nil && trials[i].Tree == h.trunk[a.run.last].Tree {
			a.match = &a.run
		}
	}
	return nil
}

// candidates returns the runs that add and remove the same lines as the
// branch, or failing that, the commits that may hold the rest of a change that
// trunk already had in part.
func (h *history) candidates(q *query, edits map[*diff]uint64) []run {
	var found []run
	worthTrying := func(r run) bool { return len(h.netOf(r)) > 0 && !h.takesBack(q, r) }
	for r := range h.runs(q, edits[q.net], func(d *diff) uint64 { return edits[d] }) {
		// A longer run with the same end only adds commits that cancel out.
		if (len(found) == 0 || found[len(found)-1].last != r.last || edits[q.net] == 0) && worthTrying(r) {
			if found = append(found, r); len(found) == maxSameEdit {
				break
			}
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, i := range h.remainders(q) {
		if r := (run{i, i, 1}); worthTrying(r) {
			found = append(found, r)
		}
	}
	return found
}

func (h *history) remainders(q *query) []int {
	// Each path of the branch must have been touched by the time of the commit.
	latest := len(h.trunk)
	for p, own := range q.byPath {
		first := -1
		for _, i := range slices.Backward(h.byPath[p]) {
			if !q.past.has(i) {
				first = i
				break
			}
		}
		if first >= 0 || own.old != absent { // A new file may have gone to a moved folder.
			latest = min(latest, first)
		}
	}
	scores := map[int]int{}
	var ranked []int
	for _, i := range q.fitting {
		if score, possible := h.likeness(q, i); i <= latest && possible && len(h.parents[i]) > 0 {
			scores[i], ranked = score, append(ranked, i)
		}
	}
	slices.SortFunc(ranked, func(a, b int) int {
		return cmp.Or(scores[b]-scores[a], cmp.Compare(h.delay(q, a), h.delay(q, b)), b-a)
	})
	return ranked[:min(len(ranked), maxPartial)]
}

// likeness scores how much a trunk commit resembles the branch's change.
func (h *history) likeness(q *query, i int) (score int, possible bool) {
	for _, c := range h.steps[i].changes {
		own, shared := q.byPath[c.path]
		switch {
		case !shared:
		case c.old == own.old && c.new != own.new:
			return 0, false // With no drift in this file, a merge would give the branch's version.
		case c.new == own.new || h.edit(c) == h.edit(own):
			score += 3
		default:
			score++
		}
	}
	return score, true
}
