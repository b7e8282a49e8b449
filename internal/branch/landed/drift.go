package landed

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// Trunk has drifted if it changed the branch's files before it received the branch. Then no file version matches
// exactly. Instead, the branch is merged onto the parent of a run, and must give exactly the run's tree. Merges
// are slow, so fingerprints choose the few runs that are worth trying.

// The limits on the effort for one branch.
const (
	// maxCommitsRead bounds the commits whose files are read.
	maxCommitsRead = 1000
	// maxSameEditRuns and maxRemainders bound the merges that are tried.
	maxSameEditRuns = 4
	maxRemainders   = 2
)

// compareByDelay orders two trunk commits by how soon after the branch's tip they were made. Commits made
// before the tip come last. In a tie, the commit that is earlier in history comes first.
func (h *history) compareByDelay(q *query, a, b int) int {
	// A negative delay wraps around to a very large one.
	delayA := uint64(h.trunk[a].Time - q.tip.Time)
	delayB := uint64(h.trunk[b].Time - q.tip.Time)
	return cmp.Or(cmp.Compare(delayA, delayB), b-a)
}

// limitFitting keeps only the fitting commits made soonest after the branch's tip.
// A merge with drift is therefore missed if maxCommitsRead other commits to the same files came between the tip
// and that merge.
func (h *history) limitFitting(q *query) {
	if len(q.fitting) <= maxCommitsRead {
		return
	}
	slices.SortFunc(q.fitting, func(a, b int) int { return h.compareByDelay(q, a, b) })
	q.fitting = slices.Clone(q.fitting[:maxCommitsRead])
	slices.Sort(q.fitting)
}

// matchByMerging sets the match of each query that a trial merge proves.
func (h *history) matchByMerging(ctx context.Context, queries []*query) error {
	edits, err := h.loadEdits(ctx, queries)
	if err != nil {
		return err
	}
	type attempt struct {
		query *query
		run   run
	}
	var attempts []attempt
	var merges []git.Span // One for each attempt.
	for _, q := range queries {
		runs := h.sameEditRuns(q, edits)
		if len(runs) == 0 {
			runs = h.remainderRuns(q)
		}
		for _, r := range runs {
			attempts = append(attempts, attempt{query: q, run: r})
			merges = append(merges, git.Span{From: h.trunk[r.oldest].Parents[0], To: q.tip.OID})
		}
	}
	trials, err := h.repo.TryMerges(ctx, merges)
	if err != nil {
		return err
	}
	for i, a := range attempts {
		if a.query.err == nil {
			a.query.err = trials[i].Err
		}
		if trials[i].Tree == h.trunk[a.run.newest].Tree {
			a.query.match = h.betterMatch(a.query, a.query.match, a.run)
		}
	}
	return nil
}

// loadEdits returns the edit fingerprint of each query's change and fitting commits.
func (h *history) loadEdits(ctx context.Context, queries []*query) (map[*diff]uint64, error) {
	diffs := map[*diff]bool{}
	for _, q := range queries {
		diffs[q.net] = true
		for _, i := range q.fitting {
			diffs[h.trunkDiffs[i]] = true
		}
	}
	if err := h.loadLineSums(ctx, diffs); err != nil {
		return nil, err
	}
	edits := make(map[*diff]uint64, len(diffs))
	for d := range diffs {
		edits[d] = h.editFingerprint(d.changes...)
	}
	return edits, nil
}

// worthMerging reports whether a trial merge that equals the run would be proof.
func (h *history) worthMerging(q *query, r run) bool {
	return len(h.netChangeOf(r)) > 0 && !h.trunkHasDraft(q, r)
}

// sameEditRuns returns the runs that add and remove the same lines as the branch.
func (h *history) sameEditRuns(q *query, edits map[*diff]uint64) []run {
	var found []run
	want := edits[q.net]
	fingerprint := func(d *diff) uint64 { return edits[d] }
	for r := range h.runsAddingUpTo(q, want, fingerprint) {
		// A longer run with the same end only adds commits that cancel out. That
		// does not follow for a change with no lines to count, such as a rename.
		extendsLast := len(found) > 0 && found[len(found)-1].newest == r.newest
		if extendsLast && want != 0 {
			continue
		}
		if !h.worthMerging(q, r) {
			continue
		}
		found = append(found, r)
		if len(found) == maxSameEditRuns {
			break
		}
	}
	return found
}

// remainderRuns is for a change of which trunk already had a part. It returns the single
// commits that most likely brought the rest.
func (h *history) remainderRuns(q *query) []run {
	oldestPossible := h.firstWithAllPathsChanged(q)
	scores := map[int]int{}
	var ranked []int
	for _, i := range q.fitting {
		if i > oldestPossible || len(h.parents[i]) == 0 {
			continue
		}
		score, possible := h.resemblance(q, i)
		if possible {
			scores[i] = score
			ranked = append(ranked, i)
		}
	}
	slices.SortFunc(ranked, func(a, b int) int {
		return cmp.Or(scores[b]-scores[a], h.compareByDelay(q, a, b))
	})

	var runs []run
	for _, i := range ranked[:min(len(ranked), maxRemainders)] {
		if r := runOfOne(i); h.worthMerging(q, r) {
			runs = append(runs, r)
		}
	}
	return runs
}

// firstWithAllPathsChanged returns the oldest trunk commit by which trunk had changed every path of the branch. If some
// path is still unchanged it returns notLoaded, which is less than any index.
func (h *history) firstWithAllPathsChanged(q *query) int {
	commit := len(h.trunk)
	for p, own := range q.netByPath {
		first := h.firstToTouch(q.branchWork, p)
		if first == notLoaded && own.old == absent {
			continue // A new file may have gone to a moved folder.
		}
		commit = min(commit, first)
	}
	return commit
}

// firstToTouch returns the oldest trunk commit since the fork that changes a
// path, or notLoaded.
func (h *history) firstToTouch(w *branchWork, p pathID) int {
	for _, i := range slices.Backward(h.touching[p]) {
		if !w.contained.has(i) {
			return i
		}
	}
	return notLoaded
}

// resemblance scores how much trunk commit i resembles the branch's change. It
// reports false if a merge of the branch cannot have made the commit.
func (h *history) resemblance(q *query, i int) (score int, possible bool) {
	const (
		sameEditScore = 3
		samePathScore = 1
	)
	for _, theirs := range h.trunkDiffs[i].changes {
		own, shared := q.netByPath[theirs.path]
		if !shared {
			continue
		}
		switch {
		case theirs.old == own.old && theirs.new != own.new:
			return 0, false // With no drift in this file, a merge would give the branch's version.
		case theirs.new == own.new || h.editFingerprint(theirs) == h.editFingerprint(own):
			score += sameEditScore
		default:
			score += samePathScore
		}
	}
	return score, true
}
