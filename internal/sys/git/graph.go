package git

import (
	"context"
	"slices"
	"sync"
)

// Graph has in memory the commits that trunk lacks, so that a question about branches needs no process of its own.
// It loads a tip's history on first use. A commit that git has pruned has no history.
type Graph struct {
	repo  *Repo
	trunk []string

	mu      sync.Mutex
	commits map[string]Commit
	// outside has the commits that are known to be on trunk, or to be missing.
	outside map[string]bool
}

// NewGraph returns an empty Graph. Trunk is the history of trunkTips.
func (r *Repo) NewGraph(trunkTips []string) *Graph {
	g := &Graph{repo: r, trunk: trunkTips, commits: map[string]Commit{}, outside: map[string]bool{"": true}}
	for _, tip := range trunkTips {
		g.outside[tip] = true
	}
	return g
}

// Load reads the history of some tips with at most one process.
func (g *Graph) Load(ctx context.Context, tips ...string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.load(ctx, tips)
}

func (g *Graph) load(ctx context.Context, tips []string) error {
	unknown := slices.DeleteFunc(slices.Clone(tips), func(tip string) bool { return g.outside[tip] || g.has(tip) || !IsOID(tip) })
	if len(unknown) == 0 {
		return nil
	}
	commits, err := g.repo.log(ctx, unknown, g.trunk, "--ignore-missing")
	if err != nil {
		return err
	}
	for _, commit := range commits {
		g.commits[commit.OID] = commit
		unknown = append(unknown, commit.Parents...)
	}
	for _, id := range unknown {
		g.outside[id] = !g.has(id)
	}
	return nil
}

func (g *Graph) has(id string) bool { return g.commits[id].OID != "" }

// Add adds commits that have just been made on top of another.
func (g *Graph) Add(ctx context.Context, onto string, commits []Commit) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.load(ctx, []string{onto}); err != nil {
		return err
	}
	for _, commit := range commits {
		g.commits[commit.OID] = commit
	}
	return nil
}

// Commit returns a commit that has been loaded. Found is false for any other, and for a commit of trunk.
func (g *Graph) Commit(id string) (commit Commit, found bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.commits[id], g.has(id)
}

// Beyond lists, parents first, the commits of tip that neither trunk nor any of the others has.
func (g *Graph) Beyond(ctx context.Context, tip string, others ...string) ([]Commit, error) {
	return g.History(ctx, []string{tip}, others)
}

// History is Beyond for several tips.
func (g *Graph) History(ctx context.Context, tips, others []string) ([]Commit, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err := g.load(ctx, slices.Concat(tips, others)); err != nil {
		return nil, err
	}
	visited := map[string]bool{}
	var found []Commit
	var visit func(id string)
	visit = func(id string) {
		if visited[id] || !g.has(id) {
			return
		}
		visited[id] = true
		for _, parent := range g.commits[id].Parents {
			visit(parent)
		}
		found = append(found, g.commits[id])
	}
	for _, other := range others {
		visit(other)
	}
	found = nil
	for _, tip := range tips {
		visit(tip)
	}
	return found, nil
}

// ForksFromTrunk returns the commits of trunk that tip stands on directly. That is tip itself if trunk has it.
func (g *Graph) ForksFromTrunk(ctx context.Context, tip string) ([]string, error) {
	history, err := g.Beyond(ctx, tip)
	if err != nil || len(history) == 0 {
		return []string{tip}, err
	}
	var forks []string
	for _, commit := range history {
		for _, parent := range commit.Parents {
			if _, isBeyond := g.Commit(parent); !isBeyond && !slices.Contains(forks, parent) {
				forks = append(forks, parent)
			}
		}
	}
	return forks, nil
}
