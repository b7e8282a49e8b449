package landed

import (
	"math"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// branchWork is what a branch tip has that trunk lacks, and what the search for it found.
type branchWork struct {
	ahead, behind int
	// tip is the commit whose change is looked for.
	tip *git.Commit
	// commits are the commits up to tip that trunk lacks, newest first.
	commits []*git.Commit
	// base is the newest trunk commit that tip contains, or "" if there is none.
	base string
	// contained has all the trunk commits that tip contains.
	contained *commitSet

	// match is the run that brought the change to trunk, or nil.
	match *run
	// err is the first failure of a trial merge.
	err error
	// pathChecksums has the checksums of the paths that a match would touch. The cache stores them.
	pathChecksums []uint32
}

// span is the step from the base to the tip: the whole change.
func (w *branchWork) span() git.Span { return git.Span{From: w.base, To: w.tip.OID} }

// workAt returns the work of the branch with this tip.
func (g *graph) workAt(tip string) *branchWork {
	whole := g.walkToTrunk(tip)
	// If trunk was merged into the branch after a squash, that merge adds nothing. Judge the commit below it.
	lastWork := whole.tip
	for lastWork != nil && g.onlyCatchesUp(lastWork) {
		lastWork = g.own[lastWork.Parents[0]]
	}
	if lastWork == whole.tip {
		return whole
	}
	below := g.walkToTrunk(lastWork.OID)
	below.ahead = whole.ahead
	below.behind = whole.behind
	return below
}

// onlyCatchesUp reports whether a commit merges trunk into a branch's own
// commit, and ends up with exactly trunk's files.
func (g *graph) onlyCatchesUp(commit *git.Commit) bool {
	if len(commit.Parents) != 2 || g.own[commit.Parents[0]] == nil {
		return false
	}
	merged := g.indexOf(commit.Parents[1])
	return merged != notLoaded && g.trunk[merged].Tree == commit.Tree
}

// walkToTrunk follows a tip's history down to trunk.
func (g *graph) walkToTrunk(tip string) *branchWork {
	var commits []*git.Commit
	var bases []string // The trunk commits at which the history ends.
	seen := map[string]bool{}
	stack := []string{tip}
	for len(stack) > 0 {
		oid := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[oid] {
			continue
		}
		seen[oid] = true
		commit := g.own[oid]
		if commit == nil {
			bases = append(bases, oid)
			continue
		}
		commits = append(commits, commit)
		stack = append(stack, commit.Parents...)
	}
	slices.SortFunc(commits, func(a, b *git.Commit) int { return g.ownOrder[a.OID] - g.ownOrder[b.OID] })

	contained := g.ancestryOf(bases)
	return &branchWork{
		ahead:     len(commits),
		behind:    len(g.trunk) - contained.size,
		tip:       g.own[tip],
		commits:   commits,
		base:      g.newestOf(bases),
		contained: contained,
	}
}

// newestOf returns the newest of some trunk commits, or "" for none.
func (g *graph) newestOf(commits []string) string {
	if len(commits) == 0 {
		return ""
	}
	age := func(oid string) int {
		if i := g.indexOf(oid); i != notLoaded {
			return i
		}
		return math.MaxInt
	}
	return slices.MinFunc(commits, func(a, b string) int { return age(a) - age(b) })
}
