//go:build clients && unix

package gitea

import (
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
)

const racers = 16

// race runs "aw COMMAND PREFIX-CLONE" in all the clones at once.
func race(clones []*clone, command, prefix string) map[*clone]result {
	waits := map[*clone]func() result{}
	for _, c := range clones {
		waits[c] = c.start(awPath, command, prefix+"-"+c.name)
	}
	results := map[*clone]result{}
	for c, wait := range waits {
		results[c] = wait()
	}
	return results
}

// The races keep the server busy, so they do not run beside other tests.

func TestOneOfSixteenClonesWinsAPlan(t *testing.T) {
	p := newProject(t)

	var won []string
	for c, ended := range race(p.clones(racers), "worktree", "plan-7") {
		switch ended.code {
		case 0:
			won = append(won, "plan-7-"+c.name+" by "+c.name)
		case 3:
			repotest.Contains(t, ended.stderr, "Plan 7 is already claimed")
			c.wantNoWork()
		default:
			t.Errorf("%s exited %d:\n%s", c.name, ended.code, ended.stderr)
		}
	}

	repotest.Equal(t, "winners", len(won), 1)
	p.wantClaims(won...)
}

func TestSixteenDifferentClaimsAtOnceAllSucceed(t *testing.T) {
	p := newProject(t)

	var want []string
	for c, ended := range race(p.clones(racers), "claim", "own") {
		if ended.code != 0 {
			t.Errorf("%s exited %d:\n%s", c.name, ended.code, ended.stderr)
		}
		want = append(want, "own-"+c.name+" by "+c.name)
	}

	p.wantClaims(want...)
}
