package landed

import (
	"context"
	"iter"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// history is the graph together with what its commits change.
type history struct {
	*graph
	*diffStore
	// trunkDiffs has each trunk commit's diff, or nil if no branch needs it.
	trunkDiffs []*diff
	// touching lists, for each path, the trunk commits that change it, newest first.
	touching map[pathID][]int
}

// search looks on trunk for each branch's work, and sets its match if there is one.
func (j Judge) search(ctx context.Context, g *graph, works []*branchWork) error {
	h := &history{
		graph:      g,
		diffStore:  newDiffStore(j.Repo),
		trunkDiffs: make([]*diff, len(g.trunk)),
		touching:   map[pathID][]int{},
	}
	// If a branch contains all of trunk, no trunk commit is left that could match it.
	containsTrunk := func(w *branchWork) bool { return w.contained.size == len(g.trunk) }
	works = slices.DeleteFunc(slices.Clone(works), containsTrunk)

	cached := loadCache(j.Cache)
	works, err := cached.applyTo(ctx, h, works)
	if err != nil {
		return err
	}
	if err := h.loadChanges(ctx, works); err != nil {
		return err
	}

	var drifted, withDrafts []*query
	for _, w := range works {
		q := h.newQuery(w)
		w.pathChecksums = h.checksums(q.allowedPaths)
		if len(q.net.changes) == 0 {
			continue // A commit and its own revert: there is nothing that trunk could have received.
		}
		if len(w.commits) > 1 {
			withDrafts = append(withDrafts, q)
		}
		w.match = h.exactMatch(q)
		if w.match == nil && len(q.fitting) > 0 {
			h.limitFitting(q)
			drifted = append(drifted, q)
		}
	}
	if err := h.matchByMerging(ctx, drifted); err != nil {
		return err
	}
	if err := h.dropUndoneMatches(ctx, withDrafts); err != nil {
		return err
	}

	if j.Cache != "" && !j.ReadOnly {
		cached.save(j.Cache, h, j.Trunk.Tips, works)
	}
	return nil
}

// loadChanges reads the diffs of the works, and of the trunk commits that they lack.
func (h *history) loadChanges(ctx context.Context, works []*branchWork) error {
	var spans []git.Span
	for _, w := range works {
		spans = append(spans, w.span())
		for _, commit := range w.commits {
			if len(commit.Parents) == 1 {
				spans = append(spans, spanOf(commit))
			}
		}
	}
	lacked := h.lackedByAny(works)
	for _, i := range lacked {
		spans = append(spans, spanOf(&h.trunk[i]))
	}
	if err := h.loadDiffs(ctx, spans); err != nil {
		return err
	}

	for _, i := range lacked {
		h.trunkDiffs[i] = h.diffs[spanOf(&h.trunk[i])]
		for _, c := range h.trunkDiffs[i].changes {
			h.touching[c.path] = append(h.touching[c.path], i)
		}
	}
	return nil
}

// lackedByAny returns the trunk commits that some work does not contain, newest first.
func (h *history) lackedByAny(works []*branchWork) []int {
	distinct := map[*commitSet]bool{}
	for _, w := range works {
		distinct[w.contained] = true
	}
	var lacked []int
	for i := range h.trunk {
		for contained := range distinct {
			if !contained.has(i) {
				lacked = append(lacked, i)
				break
			}
		}
	}
	return lacked
}

// ownChanges yields the changes of a work's commits, newest first, apart from merges.
func (h *history) ownChanges(w *branchWork) iter.Seq2[*git.Commit, change] {
	return func(yield func(*git.Commit, change) bool) {
		for _, commit := range w.commits {
			if len(commit.Parents) != 1 {
				continue
			}
			for _, c := range h.diffs[spanOf(commit)].changes {
				if !yield(commit, c) {
					return
				}
			}
		}
	}
}

// trunkChanges yields each change that trunk made to a path after the work
// forked, with its commit, newest first.
func (h *history) trunkChanges(w *branchWork, path pathID) iter.Seq2[int, change] {
	return func(yield func(int, change) bool) {
		for _, i := range h.touching[path] {
			if w.contained.has(i) {
				continue
			}
			changes := h.trunkDiffs[i].changes
			at := slices.IndexFunc(changes, func(c change) bool { return c.path == path })
			if !yield(i, changes[at]) {
				return
			}
		}
	}
}
