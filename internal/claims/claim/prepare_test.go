package claim

import (
	"reflect"
	"testing"
	"time"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/occupancy"
)

func TestARequestChangesOnlyWhatItGives(t *testing.T) {
	t.Parallel()
	then := time.Date(2026, 1, 14, 0, 0, 0, 0, time.UTC)
	earlier := claimfile.Claim{ID: "a", Task: "old", Plan: 3, Feature: "login", Files: []string{"src/"}, Owner: "ann", ClaimedAt: then}
	p := Prepared{Claim: earlier, Replaces: []*view.Claim{{Claim: earlier}}}
	err := p.apply("ann", Request{Task: "new", Files: []string{"docs/"}})
	want := earlier
	want.Task, want.Files = "new", []string{"docs/"}
	if err != nil || !reflect.DeepEqual(p.Claim, want) {
		t.Errorf("got %+v, %v", p.Claim, err)
	}
}

func TestOnlyANewClaimByHandGetsThePlanInItsName(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		req      Request
		replaces []*view.Claim
		want     int
	}{
		"new":          {want: 29},
		"another plan": {req: Request{Plan: 4}, want: 4},
		"a task":       {req: Request{Run: "r1"}},
		"an update":    {replaces: []*view.Claim{{}}},
	} {
		p := Prepared{Claim: claimfile.Claim{ID: "plan-29"}, Replaces: test.replaces}
		if err := p.apply("ann", test.req); err != nil || p.Plan != test.want {
			t.Errorf("%s: got plan %d, %v", name, p.Plan, err)
		}
	}
}

func TestATakeoverKeepsTheScopeAndDropsTheProcess(t *testing.T) {
	t.Parallel()
	p := Prepared{Claim: claimfile.Claim{ID: "a", Plan: 3, Run: "r1", ClaimedAt: time.Now(), Identity: occupancy.Identity{PID: 7}}}
	p.takeFrom("ann")
	if want := (claimfile.Claim{ID: "a", Plan: 3, TakenFrom: "ann"}); !reflect.DeepEqual(p.Claim, want) {
		t.Errorf("got %+v", p.Claim)
	}
}
