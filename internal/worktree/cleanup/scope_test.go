package cleanup

import (
	"testing"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
)

func TestWhichWorktreesASweepLeavesAlone(t *testing.T) {
	t.Parallel()
	const guardsDecide problem.Code = ""
	explainBranch := func() *result.Kept { return &result.Kept{Reason: problem.Unverified} }
	for name, test := range map[string]struct {
		facts scopeFacts
		want  problem.Code
	}{
		"ours":                      {scopeFacts{createdByUs: true, managed: true, branch: landed.New}, guardsDecide},
		"ours, with the caller":     {scopeFacts{createdByUs: true, managed: true, callerInside: true}, problem.InUse},
		"claimed, with the caller":  {scopeFacts{guarded: true, callerInside: true}, guardsDecide},
		"managed and missing":       {scopeFacts{managed: true, missing: true, branch: landed.New}, guardsDecide},
		"managed and unlanded":      {scopeFacts{managed: true, hasOwnBranch: true, branch: landed.Unlanded}, guardsDecide},
		"managed, by hand, and new": {scopeFacts{managed: true, hasOwnBranch: true, branch: landed.New}, problem.NewBranch},
		"by hand and landed":        {scopeFacts{hasOwnBranch: true, branch: landed.Landed}, guardsDecide},
		"by hand and missing":       {scopeFacts{missing: true, branch: landed.Landed}, problem.Missing},
		"by hand and detached":      {scopeFacts{}, problem.Unlanded},
		"by hand, with no verdict":  {scopeFacts{hasOwnBranch: true}, problem.Unverified},
	} {
		if got, _ := test.facts.reasonToLeave(explainBranch); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
