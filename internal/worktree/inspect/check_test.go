package inspect_test

import (
	"testing"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/inspect"
)

// plan returns the removal of a worktree with one commit of its own, and no facts yet.
func plan(t *testing.T, policy inspect.Policy) (*inspect.Removal, *view.View, *trunk.Branches) {
	t.Helper()
	repo := repotest.New(t)
	repo.Run("git worktree add -q worktrees/w; cd worktrees/w; echo work > file; git add .; git commit -qm Work")
	w := repo.Open("")
	v, err := view.Load(t.Context(), w)
	repotest.Must(t, err)
	branches, err := trunk.List(t.Context(), w)
	repotest.Must(t, err)
	return &inspect.Removal{Target: inspect.OfTree(v, v.Trees[0]), Policy: policy}, v, branches
}

func TestThereIsNoPermitBeforeTheFactsAreGathered(t *testing.T) {
	t.Parallel()
	removal, v, _ := plan(t, inspect.Policy{Lift: guard.Overrides{Claim: true, InUse: true, Work: true}})
	if ruling := removal.Check(v, "main"); ruling.Permit != nil || ruling.Keep[0].Code != problem.Unverified {
		t.Errorf("got %+v", ruling)
	}
}

func TestAnUnlandedBranchStaysOrIsRescued(t *testing.T) {
	t.Parallel()
	for policy, wantDeleted := range map[inspect.BranchPolicy]bool{inspect.DeleteIfLanded: false, inspect.AlwaysDelete: true, inspect.NeverDelete: false} {
		removal, v, branches := plan(t, inspect.Policy{ForBranch: policy})
		inspect.Gather(t.Context(), v, branches, []*inspect.Removal{removal}, true)
		intent := removal.Check(v, "main").Permit.Intent()
		if intent.DeleteBranch != wantDeleted || intent.IsRescue() != wantDeleted {
			t.Errorf("policy %d: %+v", policy, intent)
		}
	}
}
