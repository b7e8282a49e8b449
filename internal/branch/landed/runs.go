package landed

import (
	"iter"
	"maps"
)

// run is one trunk commit, or several in a row along first parents.
type run struct {
	// oldest and newest are the indexes of the commits at its ends.
	oldest, newest int
	length         int
}

func runOfOne(i int) run { return run{oldest: i, newest: i, length: 1} }

// extraCommits is how many more commits than the branch a run may have. Trunk
// may have received the change in more steps than the branch took.
const extraCommits = 3

// runsAddingUpTo yields the runs of fitting commits whose fingerprints add up to want. Newer runs come first.
// Among runs that end at the same commit, shorter runs come first.
func (h *history) runsAddingUpTo(q *query, want uint64, fingerprint func(*diff) uint64) iter.Seq[run] {
	maxLength := len(q.commits) + extraCommits
	return func(yield func(run) bool) {
		for _, newest := range q.fitting {
			var sum uint64
			r := runOfOne(newest)
			for r.length <= maxLength && len(h.parents[r.oldest]) > 0 {
				sum += fingerprint(h.trunkDiffs[r.oldest])
				if sum == want && !yield(r) {
					return
				}
				parent := h.parents[r.oldest][0]
				if parent == notLoaded || !h.fits(q, parent) {
					break
				}
				r.oldest = parent
				r.length++
			}
		}
	}
}

// commitsOf returns a run's commits, newest first.
func (h *history) commitsOf(r run) []int {
	commits := []int{r.newest}
	for len(commits) < r.length {
		child := commits[len(commits)-1]
		commits = append(commits, h.parents[child][0])
	}
	return commits
}

// netChangeOf returns the combined change of a run's commits.
func (h *history) netChangeOf(r run) map[pathID]change {
	net := map[pathID]change{}
	for _, i := range h.commitsOf(r) {
		for _, c := range h.trunkDiffs[i].changes {
			if later, ok := net[c.path]; ok {
				c.new = later.new
			}
			net[c.path] = c
		}
	}
	maps.DeleteFunc(net, func(_ pathID, c change) bool { return c.old == c.new })
	return net
}
