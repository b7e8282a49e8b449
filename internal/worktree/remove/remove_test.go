package remove

import (
	"slices"
	"testing"

	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/inspect"
)

func TestEachFlagAllowsOnlyItsOwnRisk(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		req    Request
		lift   guard.Overrides
		branch inspect.BranchPolicy
		cause  string
	}{
		{req: Request{}, cause: "worktree-remove"},
		{req: Request{Discard: true}, lift: guard.Overrides{Work: true}, cause: "worktree-remove --discard"},
		{req: Request{IgnoreClaim: true}, lift: guard.Overrides{Claim: true}, cause: "worktree-remove"},
		{req: Request{Force: true}, lift: guard.Overrides{Claim: true, InUse: true, Work: true}, cause: "worktree-remove --force"},
		{req: Request{DeleteBranch: true}, branch: inspect.AlwaysDelete, cause: "worktree-remove --delete-branch"},
		{req: Request{KeepBranch: true}, branch: inspect.NeverDelete, cause: "worktree-remove"},
		{req: Request{Release: new(claim.ReleaseRequest)}, cause: "release-and-cleanup"},
	} {
		if got := test.req.policy(); got.Lift != test.lift || got.ForBranch != test.branch || got.Cause != test.cause {
			t.Errorf("%+v: got %+v", test.req, got)
		}
	}
}

func TestRescuesShortenAPortionAndBranchesDoNot(t *testing.T) {
	t.Parallel()
	const count = 2 * maxWorkPerLock
	for name, test := range map[string]struct {
		removal *inspect.Removal
		want    int
	}{
		"worktrees": {&inspect.Removal{Target: inspect.Target{Tree: new(view.Tree)}}, maxWorkPerLock},
		"rescues":   {&inspect.Removal{Policy: inspect.Policy{ForBranch: inspect.AlwaysDelete}}, maxWorkPerLock / rescueWork},
		"branches":  {&inspect.Removal{Target: inspect.OfBranch("b")}, count},
	} {
		if got := len(nextPortion(slices.Repeat([]*inspect.Removal{test.removal}, count))); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
	}
}
