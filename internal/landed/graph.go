package landed

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
)

// graph is the part of history that matters to a set of branches.
type graph struct {
	// own holds the commits that are on some branch and not on trunk.
	own map[string]*git.Commit
	// order is each own commit's position, children first.
	order map[string]int
	// trunk holds trunk's commits since the oldest fork, children first, so a
	// smaller index is never an ancestor of a larger one.
	trunk []git.Commit
	index map[string]int
	// parents are the indexes of each trunk commit's parents, or -1 for older ones.
	parents [][]int
	// mainline holds the commits on trunk's first-parent chain.
	mainline map[string]bool
	pasts    map[string]*past
}

// past is the set of trunk commits that a branch already contains.
type past struct {
	bits []uint64
	size int
}

func (p *past) has(i int) bool { return p.bits[i/64]&(1<<(i%64)) != 0 }

func loadGraph(ctx context.Context, repo *git.Repo, trunkTips []string, branches []Branch) (*graph, error) {
	g := &graph{own: map[string]*git.Commit{}, order: map[string]int{}, index: map[string]int{}, mainline: map[string]bool{}, pasts: map[string]*past{}}
	tips := map[string]bool{}
	for _, branch := range branches {
		if !slices.Contains(trunkTips, branch.Tip) {
			tips[branch.Tip] = true
		}
	}
	var own []git.Commit
	var err error
	if len(tips) > 0 {
		if own, err = repo.Log(ctx, slices.Collect(maps.Keys(tips)), trunkTips); err != nil {
			return nil, err
		}
	}
	touching := slices.Clone(trunkTips)
	for i := range own {
		g.own[own[i].OID], g.order[own[i].OID] = &own[i], i
		touching = append(touching, own[i].Parents...)
	}
	touching = slices.DeleteFunc(slices.AppendSeq(touching, maps.Keys(tips)), func(oid string) bool { return g.own[oid] != nil })
	slices.Sort(touching)
	if touching = slices.Compact(touching); len(touching) > 1 {
		floor, err := repo.CommonAncestor(ctx, touching)
		if err != nil {
			return nil, err
		}
		if g.trunk, err = repo.Log(ctx, trunkTips, strings.Fields(floor)); err != nil {
			return nil, err
		}
	}
	g.link(trunkTips)
	return g, nil
}

func (g *graph) link(trunkTips []string) {
	for i, commit := range g.trunk {
		g.index[commit.OID] = i
	}
	g.parents = make([][]int, len(g.trunk))
	for i, commit := range g.trunk {
		for _, parent := range commit.Parents {
			g.parents[i] = append(g.parents[i], g.find(parent))
		}
	}
	for _, oid := range trunkTips {
		for !g.mainline[oid] {
			g.mainline[oid] = true
			if i := g.find(oid); i >= 0 && len(g.trunk[i].Parents) > 0 {
				oid = g.trunk[i].Parents[0]
			}
		}
	}
}

// find returns a trunk commit's index, or -1 for one older than every fork.
func (g *graph) find(oid string) int {
	if i, ok := g.index[oid]; ok {
		return i
	}
	return -1
}

// pastOf returns the trunk commits in the history of the given ones.
func (g *graph) pastOf(commits []string) *past {
	key := strings.Join(commits, " ")
	if known := g.pasts[key]; known != nil {
		return known
	}
	p := &past{bits: make([]uint64, len(g.trunk)/64+1)}
	var stack []int
	for _, oid := range commits {
		stack = append(stack, g.find(oid))
	}
	for len(stack) > 0 {
		i := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; i >= 0 && !p.has(i) {
			p.bits[i/64] |= 1 << (i % 64)
			p.size++
			stack = append(stack, g.parents[i]...)
		}
	}
	g.pasts[key] = p
	return p
}

// line is one branch tip's relation to trunk.
type line struct {
	ahead, behind int
	// tip is the commit whose change is looked for, and commits are its own, newest first.
	tip     *git.Commit
	commits []*git.Commit
	// base is the newest trunk commit that it contains, or "" if there is none.
	base string
	past *past

	match *run
	err   error
	// paths fingerprints the paths that a match would touch.
	paths []uint32
}

func (g *graph) line(tip string) *line {
	l := g.trace(tip)
	// Merging trunk in after a squash adds nothing: what counts is the work below.
	subject := l.tip
	for subject != nil && len(subject.Parents) == 2 {
		merged := g.find(subject.Parents[1])
		if merged < 0 || g.trunk[merged].Tree != subject.Tree || g.own[subject.Parents[0]] == nil {
			break
		}
		subject = g.own[subject.Parents[0]]
	}
	if subject != l.tip {
		below := g.trace(subject.OID)
		below.ahead, below.behind = l.ahead, l.behind
		return below
	}
	return l
}

func (g *graph) trace(tip string) *line {
	l := &line{tip: g.own[tip]}
	var bases []string
	seen := map[string]bool{}
	for stack := []string{tip}; len(stack) > 0; {
		oid := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[oid] {
			continue
		}
		seen[oid] = true
		if commit := g.own[oid]; commit != nil {
			l.commits, stack = append(l.commits, commit), append(stack, commit.Parents...)
		} else {
			bases = append(bases, oid)
		}
	}
	slices.SortFunc(l.commits, func(a, b *git.Commit) int { return g.order[a.OID] - g.order[b.OID] })
	newest := len(g.trunk) + 1
	for _, oid := range bases {
		if i := (g.find(oid) + len(g.trunk) + 1) % (len(g.trunk) + 1); i < newest { // -1 sorts last.
			newest, l.base = i, oid
		}
	}
	l.past = g.pastOf(bases)
	l.ahead, l.behind = len(l.commits), len(g.trunk)-l.past.size
	return l
}
