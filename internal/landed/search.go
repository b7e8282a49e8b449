package landed

import (
	"context"
	"iter"
	"maps"
	"path"
	"slices"

	"github.com/activework/activework/internal/git"
)

// run is one trunk commit, or several in a row, by their indexes.
type run struct{ first, last, length int }

// history is trunk's changes, indexed by path.
type history struct {
	*graph
	*library
	// steps holds each trunk commit's diff, or nil if no branch needs it.
	steps  []*diff
	byPath map[pathID][]int
}

// query is a branch's change, ready to be looked for.
type query struct {
	*line
	net    *diff
	byPath map[pathID]change
	// allowed holds the paths that a commit of a matching run may touch.
	allowed map[pathID]bool
	// fitting holds the trunk commits that touch some of those and no others, newest first.
	fitting []int
}

// search sets the match of each line whose change trunk has received.
func (j Judge) search(ctx context.Context, g *graph, lines []*line) error {
	lines = slices.DeleteFunc(slices.Clone(lines), func(l *line) bool { return l.past.size == len(g.trunk) })
	h := &history{graph: g, library: newLibrary(j.Repo), steps: make([]*diff, len(g.trunk)), byPath: map[pathID][]int{}}
	memory := loadCache(j.Cache)
	lines, err := memory.recall(ctx, h, lines)
	if err != nil {
		return err
	}
	if err := h.read(ctx, lines); err != nil {
		return err
	}
	var queries, drifted []*query
	for _, l := range lines {
		q := h.query(l)
		l.paths = h.pathSums(maps.Keys(q.allowed))
		if len(q.net.changes) == 0 {
			continue // A commit and its own revert: there is nothing that trunk could have received.
		}
		if len(l.commits) > 1 {
			queries = append(queries, q)
		}
		if l.match = h.exact(q); l.match == nil && len(q.fitting) > 0 {
			q.fitting = h.nearest(q)
			drifted = append(drifted, q)
		}
	}
	if err := h.byMerging(ctx, drifted); err != nil {
		return err
	}
	if err := h.dropUndone(ctx, queries); err != nil {
		return err
	}
	if j.Cache != "" && !j.ReadOnly {
		memory.save(j.Cache, h, j.Trunk.Tips, lines)
	}
	return nil
}

// read loads the diffs of the lines and of the trunk commits that they lack.
func (h *history) read(ctx context.Context, lines []*line) error {
	var spans []git.Span
	pasts := map[*past]bool{}
	for _, l := range lines {
		pasts[l.past] = true
		spans = append(spans, git.Span{From: l.base, To: l.tip.OID})
		for _, commit := range l.commits {
			if len(commit.Parents) == 1 {
				spans = append(spans, step(commit))
			}
		}
	}
	var wanted []int
	for i := range h.trunk {
		for p := range pasts {
			if !p.has(i) {
				wanted, spans = append(wanted, i), append(spans, step(&h.trunk[i]))
				break
			}
		}
	}
	if err := h.load(ctx, spans); err != nil {
		return err
	}
	for _, i := range wanted {
		h.steps[i] = h.diffs[step(&h.trunk[i])]
		for _, c := range h.steps[i].changes {
			h.byPath[c.path] = append(h.byPath[c.path], i)
		}
	}
	return nil
}

// ownChanges yields the changes of a line's ordinary commits, newest first.
func (h *history) ownChanges(l *line) iter.Seq2[*git.Commit, change] {
	return func(yield func(*git.Commit, change) bool) {
		for _, commit := range l.commits {
			if len(commit.Parents) != 1 {
				continue
			}
			for _, c := range h.diffs[step(commit)].changes {
				if !yield(commit, c) {
					return
				}
			}
		}
	}
}

// since yields the changes that trunk made to a path after the line forked, newest first.
func (h *history) since(l *line, p pathID) iter.Seq2[int, change] {
	return func(yield func(int, change) bool) {
		for _, i := range h.byPath[p] {
			if l.past.has(i) {
				continue
			}
			changes := h.steps[i].changes
			if !yield(i, changes[slices.IndexFunc(changes, func(c change) bool { return c.path == p })]) {
				return
			}
		}
	}
}

func (h *history) query(l *line) *query {
	q := &query{line: l, net: h.diffs[git.Span{From: l.base, To: l.tip.OID}], byPath: map[pathID]change{}, allowed: map[pathID]bool{}}
	for _, c := range q.net.changes {
		q.byPath[c.path] = c
		h.allow(q, c.path)
	}
	for _, c := range h.ownChanges(l) {
		q.allowed[c.path] = true
	}
	for p := range q.allowed {
		for _, i := range h.byPath[p] {
			if !l.past.has(i) && h.fits(q, i) {
				q.fitting = append(q.fitting, i)
			}
		}
	}
	slices.Sort(q.fitting)
	q.fitting = slices.Compact(q.fitting)
	return q
}

// allow admits a path, and the names that trunk may have moved it to since.
func (h *history) allow(q *query, p pathID) {
	if q.allowed[p] {
		return
	}
	q.allowed[p] = true
	for i, gone := range h.since(q.line, p) {
		if gone.new != absent {
			continue
		}
		var added, likely []pathID
		for _, c := range h.steps[i].changes {
			if c.old != absent {
				continue
			}
			if added = append(added, c.path); c.new == gone.old || path.Base(h.paths[c.path]) == path.Base(h.paths[p]) {
				likely = append(likely, c.path)
			}
		}
		if len(likely) == 0 && len(added) <= 32 {
			likely = added
		}
		for _, name := range likely {
			h.allow(q, name)
		}
	}
}

// fits reports whether a trunk commit could be part of the query's change. A
// new file may have been put elsewhere, if trunk had moved its folder.
func (h *history) fits(q *query, i int) bool {
	if h.steps[i] == nil || q.past.has(i) {
		return false
	}
	for _, c := range h.steps[i].changes {
		sameFile := func(own change) bool { return own.old == absent && own.new == c.new }
		if !q.allowed[c.path] && (c.old != absent || !slices.ContainsFunc(q.net.changes, sameFile)) {
			return false
		}
	}
	return true
}

// runs yields the runs of fitting commits whose fingerprints add up to want,
// newest first.
func (h *history) runs(q *query, want uint64, fingerprint func(*diff) uint64) iter.Seq[run] {
	const slack = 3 // Trunk may have received the change in more steps than the branch took.
	return func(yield func(run) bool) {
		for _, last := range q.fitting {
			var sum uint64
			for r := (run{last, last, 1}); r.length <= len(q.commits)+slack && len(h.parents[r.first]) > 0; r.length++ {
				if sum += fingerprint(h.steps[r.first]); sum == want && !yield(r) {
					return
				}
				if r.first = h.parents[r.first][0]; r.first < 0 || !h.fits(q, r.first) {
					break
				}
			}
		}
	}
}

// members returns a run's commits, newest first.
func (h *history) members(r run) []int {
	members := []int{r.last}
	for len(members) < r.length {
		members = append(members, h.parents[members[len(members)-1]][0])
	}
	return members
}

// netOf returns what a run changes in all.
func (h *history) netOf(r run) map[pathID]change {
	net := map[pathID]change{}
	for _, i := range h.members(r) {
		for _, c := range h.steps[i].changes {
			if later, ok := net[c.path]; ok {
				c.new = later.new
			}
			net[c.path] = c
		}
	}
	maps.DeleteFunc(net, func(_ pathID, c change) bool { return c.old == c.new })
	return net
}

// exact finds a run that changes the same paths from and to the same versions.
func (h *history) exact(q *query) *run {
	for r := range h.runs(q, q.net.sum, func(d *diff) uint64 { return d.sum }) {
		if maps.Equal(h.netOf(r), q.byPath) && !h.takesBack(q, r) {
			return &r
		}
	}
	return nil
}

// takesBack reports whether trunk also received something that the branch
// later undid. The run then matches the branch, yet the undoing has not landed.
func (h *history) takesBack(q *query, r run) bool {
	members := h.members(r)
	final := map[pathID]versionID{}
	later := map[change]bool{}
	for commit, c := range h.ownChanges(q.line) {
		if _, seen := final[c.path]; !seen {
			final[c.path] = c.new
		}
		later[c] = true
		net, kept := q.byPath[c.path]
		if c.new == final[c.path] || kept && (c.new == net.new || c.new == net.old) {
			continue
		}
		reverted := later[change{c.path, c.new, c.old}]
		for i, theirs := range h.since(q.line, c.path) {
			received := theirs.new == c.new || reverted && h.trunk[i].Identity == commit.Identity
			// A version that trunk had before the run, and that the run replaced, is a stacked branch.
			if received && !slices.Contains(members, i) && (i < r.last || !kept) {
				return true
			}
		}
	}
	return false
}
