package view

import (
	"testing"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

func TestWhoMayReleaseOrChangeAClaimedWorktree(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		claim                      claimfile.Claim
		inside, namedOwner, agent  bool
		needsForce, blocksChanging bool
	}{
		"own claim":                    {claim: claimfile.Claim{Owner: "me"}},
		"claim without an owner":       {},
		"other owner":                  {claim: claimfile.Claim{Owner: "ann"}, needsForce: true, blocksChanging: true},
		"other owner, from inside":     {claim: claimfile.Claim{Owner: "ann"}, inside: true},
		"inside, with a named owner":   {claim: claimfile.Claim{Owner: "ann"}, inside: true, namedOwner: true, blocksChanging: true},
		"inside, after a takeover":     {claim: claimfile.Claim{Owner: "ann", TakenFrom: "me"}, inside: true, needsForce: true, blocksChanging: true},
		"an agent that only walked in": {claim: claimfile.Claim{Owner: "ann"}, inside: true, namedOwner: true, agent: true, needsForce: true, blocksChanging: true},
	} {
		w := &workspace.Workspace{Repository: workspace.Repository{Owner: "me", IsAgent: c.agent, State: state.NewStore(t.TempDir())}}
		v := &View{
			Workspace: w, Hosts: w.State.Hosts(),
			treeAt: map[string]*Tree{}, treesNamed: map[string][]*Tree{}, claimsByID: map[string][]*Claim{},
		}
		tree := v.AddTree(git.Worktree{Path: t.TempDir(), Admin: t.TempDir(), Branch: "w"})
		claim := v.AddClaim(c.claim, tree)
		w.Dir = t.TempDir()
		if c.inside {
			w.Dir = tree.Path
		}
		if c.namedOwner {
			w.ExplicitOwner = w.Owner
		}
		if got := v.NeedsForceToRelease(claim); got != c.needsForce {
			t.Errorf("%s: releasing needs force: got %t", name, got)
		}
		if got := v.BlocksCaller(claim); got != c.blocksChanging {
			t.Errorf("%s: changing is blocked: got %t", name, got)
		}
	}
}
