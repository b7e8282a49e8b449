package landed

import (
	"iter"
	"path"
	"slices"
)

// maxRenameGuesses limits the guessing when a commit deletes a file. If the commit adds at most this many files,
// any of them may be the deleted file under a new name.
const maxRenameGuesses = 32

// query is a branch's change, ready to be looked for.
type query struct {
	*branchWork
	// net is the whole change, from the base to the tip.
	net       *diff
	netByPath map[pathID]change
	// allowedPaths has the paths that a commit of a matching run may touch.
	allowedPaths map[pathID]bool
	// fitting lists the trunk commits that touch only allowed paths, newest first.
	fitting []int
}

func (h *history) newQuery(w *branchWork) *query {
	q := &query{
		branchWork:   w,
		net:          h.diffs[w.span()],
		netByPath:    map[pathID]change{},
		allowedPaths: map[pathID]bool{},
	}
	for _, c := range q.net.changes {
		q.netByPath[c.path] = c
		h.addWithRenames(q.allowedPaths, w, c.path)
	}
	for _, c := range h.ownChanges(w) {
		h.addWithRenames(q.allowedPaths, w, c.path)
	}
	for p := range q.allowedPaths {
		for _, i := range h.touching[p] {
			if !w.contained.has(i) && h.fits(q, i) {
				q.fitting = append(q.fitting, i)
			}
		}
	}
	slices.Sort(q.fitting)
	q.fitting = slices.Compact(q.fitting)
	return q
}

// addWithRenames adds a path to the set. It also adds each name that trunk may have given the file since the fork.
func (h *history) addWithRenames(paths map[pathID]bool, w *branchWork, p pathID) {
	if paths[p] {
		return
	}
	paths[p] = true
	for i, c := range h.trunkChanges(w, p) {
		if c.new != absent {
			continue
		}
		for _, name := range h.possibleNewNames(i, c) {
			h.addWithRenames(paths, w, name)
		}
	}
}

// trunkChangesWithRenames is trunkChanges for each name that trunk may have given a file.
func (h *history) trunkChangesWithRenames(w *branchWork, p pathID) iter.Seq2[int, change] {
	names := map[pathID]bool{}
	h.addWithRenames(names, w, p)
	return func(yield func(int, change) bool) {
		for name := range names {
			for i, c := range h.trunkChanges(w, name) {
				if !yield(i, c) {
					return
				}
			}
		}
	}
}

// possibleNewNames guesses where trunk commit i moved a file that it deletes:
// to an added file with the same content or base name, or else to any added file.
func (h *history) possibleNewNames(i int, deletion change) []pathID {
	var added, alike []pathID
	baseName := path.Base(h.paths[deletion.path])
	for _, c := range h.trunkDiffs[i].changes {
		if c.old != absent {
			continue
		}
		added = append(added, c.path)
		if c.new == deletion.old || path.Base(h.paths[c.path]) == baseName {
			alike = append(alike, c.path)
		}
	}
	if len(alike) == 0 && len(added) <= maxRenameGuesses {
		return added
	}
	return alike
}

// fits reports whether trunk commit i could be part of the query's change.
func (h *history) fits(q *query, i int) bool {
	if h.trunkDiffs[i] == nil || q.contained.has(i) {
		return false
	}
	for _, c := range h.trunkDiffs[i].changes {
		if q.allowedPaths[c.path] {
			continue
		}
		// A new file may have been put elsewhere, if trunk had moved its folder.
		if c.old != absent || !q.addsFile(c.new) {
			return false
		}
	}
	return true
}

// addsFile reports whether the branch adds a file with this content, at any path.
func (q *query) addsFile(version versionID) bool {
	return slices.ContainsFunc(q.net.changes, func(c change) bool { return c.old == absent && c.new == version })
}
