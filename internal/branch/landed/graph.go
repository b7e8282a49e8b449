package landed

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// graph is the part of history that matters to a set of branches.
//
// Trunk commits are referred to by their index in trunk. Newer commits come
// first, so a smaller index is never an ancestor of a larger one.
type graph struct {
	// own has the commits that are on some branch and not on trunk.
	own map[string]*git.Commit
	// ownOrder is each own commit's position, children first.
	ownOrder map[string]int
	// trunk lists trunk's commits since the oldest fork.
	trunk      []git.Commit
	trunkIndex map[string]int
	// parents has the indexes of each trunk commit's parents.
	parents [][]int
	// mainline has the commits on trunk's first-parent chain.
	mainline map[string]bool
	// ancestries remembers the results of ancestryOf.
	ancestries map[string]*commitSet
}

// notLoaded is the index of a commit that is not in graph.trunk, such as one
// older than every fork.
const notLoaded = -1

// commitSet is a set of trunk commits, with one bit for each index.
type commitSet struct {
	bits []uint64
	size int
}

func (s *commitSet) has(i int) bool { return s.bits[i/64]&(1<<(i%64)) != 0 }

// add adds a commit that is not in the set yet.
func (s *commitSet) add(i int) {
	s.bits[i/64] |= 1 << (i % 64)
	s.size++
}

func (j Judge) loadGraph(ctx context.Context, branches []Branch) (*graph, error) {
	repo, trunkTips := j.Repo, j.Trunk.Tips
	g := &graph{
		own:        map[string]*git.Commit{},
		ownOrder:   map[string]int{},
		trunkIndex: map[string]int{},
		mainline:   map[string]bool{},
		ancestries: map[string]*commitSet{},
	}
	tips := tipsApartFrom(trunkTips, branches)
	if len(tips) > 0 {
		own, err := j.ownCommits(ctx, tips)
		if err != nil {
			return nil, err
		}
		for i := range own {
			g.own[own[i].OID] = &own[i]
			g.ownOrder[own[i].OID] = i
		}
	}

	// Trunk matters from its tips back to where the oldest branch left it.
	var allTips []string
	for _, branch := range branches {
		allTips = append(allTips, branch.Tip)
	}
	forks := g.trunkCommitsAt(allTips)
	if ends := g.trunkCommitsAt(slices.Concat(trunkTips, tips)); len(ends) > 1 {
		if len(forks) == 1 {
			ends = forks
		}
		oldestFork, err := repo.CommonAncestor(ctx, ends)
		if err != nil {
			return nil, err
		}
		var exclude []string
		if oldestFork != "" {
			exclude = []string{oldestFork}
		}
		g.trunk, err = repo.Log(ctx, trunkTips, exclude)
		if err != nil {
			return nil, err
		}
	}
	g.indexTrunk()
	for _, tip := range trunkTips {
		g.markMainline(tip)
	}
	return g, nil
}

// ownCommits lists the commits of some tips that trunk lacks, children first.
func (j Judge) ownCommits(ctx context.Context, tips []string) ([]git.Commit, error) {
	if j.Graph == nil {
		return j.Repo.Log(ctx, tips, j.Trunk.Tips)
	}
	own, err := j.Graph.History(ctx, tips, nil)
	slices.Reverse(own)
	return own, err
}

// tipsApartFrom returns the distinct tips of the branches that are not among trunkTips.
func tipsApartFrom(trunkTips []string, branches []Branch) []string {
	tips := map[string]bool{}
	for _, branch := range branches {
		if !slices.Contains(trunkTips, branch.Tip) {
			tips[branch.Tip] = true
		}
	}
	return slices.Collect(maps.Keys(tips))
}

// trunkCommitsAt returns the distinct trunk commits that are among tips, or
// are the parent of an own commit.
func (g *graph) trunkCommitsAt(tips []string) []string {
	commits := slices.Clone(tips)
	for _, commit := range g.own {
		commits = append(commits, commit.Parents...)
	}
	commits = slices.DeleteFunc(commits, func(oid string) bool { return g.own[oid] != nil })
	slices.Sort(commits)
	return slices.Compact(commits)
}

// indexTrunk fills in trunkIndex and parents.
func (g *graph) indexTrunk() {
	for i, commit := range g.trunk {
		g.trunkIndex[commit.OID] = i
	}
	g.parents = make([][]int, len(g.trunk))
	for i, commit := range g.trunk {
		for _, parent := range commit.Parents {
			g.parents[i] = append(g.parents[i], g.indexOf(parent))
		}
	}
}

// markMainline follows first parents from oid, as far as they are loaded.
func (g *graph) markMainline(oid string) {
	for !g.mainline[oid] {
		g.mainline[oid] = true
		i := g.indexOf(oid)
		if i == notLoaded || len(g.trunk[i].Parents) == 0 {
			return
		}
		oid = g.trunk[i].Parents[0]
	}
}

// indexOf returns a trunk commit's index, or notLoaded.
func (g *graph) indexOf(oid string) int {
	if i, ok := g.trunkIndex[oid]; ok {
		return i
	}
	return notLoaded
}

// ancestryOf returns the given trunk commits and all those in their history.
func (g *graph) ancestryOf(commits []string) *commitSet {
	key := strings.Join(commits, " ")
	if known := g.ancestries[key]; known != nil {
		return known
	}
	ancestry := &commitSet{bits: make([]uint64, len(g.trunk)/64+1)}
	var stack []int
	for _, oid := range commits {
		stack = append(stack, g.indexOf(oid))
	}
	for len(stack) > 0 {
		i := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if i == notLoaded || ancestry.has(i) {
			continue
		}
		ancestry.add(i)
		stack = append(stack, g.parents[i]...)
	}
	g.ancestries[key] = ancestry
	return ancestry
}
