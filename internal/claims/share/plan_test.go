package share

import (
	"errors"
	"strings"
	"testing"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/sys/git"
)

var (
	ours   = board.Holder{Clone: "ours"}
	theirs = board.Holder{Clone: "theirs"}
)

// newPlan starts from a board on which another clone has a claim, a released claim and a finished task.
func newPlan() *plan {
	return &plan{next: board.Board{
		Claims:   []board.Entry{{ID: "login", Plan: 3, Holder: theirs}},
		Released: []board.Entry{{ID: "search", Task: "Add search", Plan: 3, Feature: "search", Files: []string{"src/"}, Holder: theirs}},
		Tasks:    []board.Task{{ID: "docs", Hash: "v1", Holder: theirs}},
	}}
}

// claimsOn lists the claims of a board as clone/id.
func claimsOn(b board.Board) string {
	var names []string
	for _, entry := range b.Claims {
		names = append(names, entry.Clone+"/"+entry.ID)
	}
	return strings.Join(names, " ")
}

func TestHowARequestIsDecided(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		want    Want
		granted bool
		claims  string
		taken   int
	}{
		"free":                {want: Want{Entry: board.Entry{ID: "new"}}, granted: true, claims: "theirs/login ours/new"},
		"same name":           {want: Want{Entry: board.Entry{ID: "login"}}, claims: "theirs/login"},
		"same plan":           {want: Want{Entry: board.Entry{ID: "new", Plan: 3}}, claims: "theirs/login"},
		"same name, by force": {want: Want{Entry: board.Entry{ID: "login"}, Force: true}, granted: true, claims: "ours/login", taken: 1},
		"same plan, by force": {want: Want{Entry: board.Entry{ID: "new", Plan: 3}, Force: true}, granted: true, claims: "theirs/login ours/new"},
		"release":             {want: Want{Entry: board.Entry{ID: "login"}, ReleaseOnly: true}, claims: "theirs/login"},
		"release by force":    {want: Want{Entry: board.Entry{ID: "login"}, ReleaseOnly: true, Force: true}, taken: 1},
		"finished task":       {want: Want{Entry: board.Entry{ID: "docs"}, Hash: "v1"}, claims: "theirs/login"},
		"changed spec":        {want: Want{Entry: board.Entry{ID: "docs"}, Hash: "v2"}, granted: true, claims: "theirs/login ours/docs"},
	} {
		p := newPlan()
		test.want.Entry.Holder = ours
		if answer := p.decide(test.want); answer.Granted != test.granted || claimsOn(p.next) != test.claims || len(p.next.Taken) != test.taken {
			t.Errorf("%s: granted %t, with the board %+v", name, answer.Granted, p.next)
		}
	}
}

func TestAClaimInheritsOnlyTheScopeThatIsStillFree(t *testing.T) {
	t.Parallel()
	got := newPlan().decide(Want{Entry: board.Entry{ID: "search", Feature: "find", Holder: ours}, Inherit: true}).Entry
	if want := (board.Entry{ID: "search", Task: "Add search", Feature: "find", Files: []string{"src/"}}); !got.Same(want) {
		t.Errorf("got %+v", got)
	}
}

func TestAClaimThatWasTakenOverOrClashesIsNotPublished(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		entry     board.Entry
		published bool
	}{
		{board.Entry{ID: "new", Holder: ours}, true},
		{board.Entry{ID: "new", Plan: 3, Holder: ours}, false},
		{board.Entry{ID: "lost", Holder: ours}, false},
	} {
		p := newPlan()
		p.next.Taken = []board.Taken{{ID: "lost", Clone: ours.Clone, By: "bob"}}
		p.publish(test.entry)
		published, warned := p.next.Find(ours.Clone, test.entry.ID) >= 0, len(p.unreported) > 0
		if published != test.published || warned == published {
			t.Errorf("%+v: published %t, warned %t", test.entry, published, warned)
		}
	}
}

func TestAFailedPushIsBlamedOnTheBranchThatTheRemoteNames(t *testing.T) {
	t.Parallel()
	p := &plan{branches: []plannedBranch{{Task: board.Task{Branch: "first"}}, {Task: board.Task{Branch: "last"}}}}
	for want, failure := range map[string]error{
		"first": &git.Rejection{Causes: []string{git.Heads + "first"}},
		"last":  errors.New("the remote hung up"),
	} {
		if got := p.refusedBranch(failure).Branch; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
