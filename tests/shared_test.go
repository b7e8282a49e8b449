//go:build unix

package tests

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// makeTeam gives a sandbox a remote through which claims are shared, and some clones: ../c0, ../c1 and so on.
func makeTeam(s *sandbox, clones int) {
	s.run(fmt.Sprintf(`echo 'claims_remote: origin' > .activework.yaml; git add .; git commit -qm Share
		git clone -q --bare . ../origin.git
		for i in $(seq 0 %d); do git clone -q ../origin.git ../c$i; done`, clones-1))
}

// inEachClone runs a script in all clones at once, with $i as the clone's number, and counts the exit codes.
func inEachClone(s *sandbox, clones int, script string) map[int]int {
	var running []*process
	for i := range clones {
		running = append(running, s.start(fmt.Sprintf("i=%d; cd ../c$i; %s", i, script)))
	}
	codes := map[int]int{}
	for _, p := range running {
		codes[p.wait().code]++
	}
	return codes
}

const showBoard = `git -C ../origin.git show refs/activework/claims:active-work.yaml`

func TestSixteenClonesRace(t *testing.T) {
	skipUnlessLong(t)
	s := parallel(t)
	makeTeam(s, 16)
	if codes := inEachClone(s, 16, `aw worktree plan-7-$i`); codes[0] != 1 || codes[3] != 15 {
		t.Fatalf("one plan: exit codes %v", codes)
	}
	s.expect(`ls -d ../c*/worktrees/* ../c*/active-work.yaml ../c*/.git/refs/heads/plan* | grep -c .`, "3")

	if codes := inEachClone(s, 16, `aw claim own-$i`); codes[0] != 16 {
		t.Fatalf("different claims: exit codes %v", codes)
	}
	s.expect(showBoard+` | grep -c cc_id`, "17")
}

func TestCommandsThatWaitTogetherShareAPush(t *testing.T) {
	s := parallel(t)
	makeTeam(s, 1)
	s.expect(`cd ../c0
		TEST_AT='pushing claims:touch ../first; until [ $(ls .git/activework/shared/requests/*.json | wc -l) = 6 ]; do sleep 0.01; done' aw claim first > /dev/null &
		until [ -e ../first ]; do sleep 0.01; done
		for i in 1 2 3 4 5; do aw claim c$i > /dev/null & done
		wait
		`+showBoard+` | grep -c cc_id
		git -C ../origin.git rev-list --count refs/activework/claims`, "6\n2")
}

// troubles are what may befall a command. The first is nothing.
var troubles = []string{
	"",
	`GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.origin.receivepack GIT_CONFIG_VALUE_0=false`,
	`GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0=remote.origin.receivepack GIT_CONFIG_VALUE_0='f() { git receive-pack "$@"; touch cut; exit 1; }; f'` +
		` GIT_CONFIG_KEY_1=remote.origin.uploadpack GIT_CONFIG_VALUE_1='test ! -e cut && git upload-pack'`,
	"TEST_KILL_AT=1", "TEST_KILL_AT=2", "TEST_KILL_AT=3", "TEST_KILL_AT=4",
}

// holding is a time during which a clone has been told that it holds a plan, counted in events.
type holding struct {
	clone, plan int
	// asked is when the command began that was told so.
	asked, from, to int64
}

// history is what the clones were told.
type history struct {
	clock atomic.Int64
	mu    sync.Mutex
	held  []holding
	// takeovers last from the start of a forced claim to its end.
	takeovers []holding
}

const (
	forever      = math.MaxInt64
	historyPlans = 4
)

// play has one clone claim, release and take over at random.
func (h *history) play(s *sandbox, clone int, random *rand.Rand) {
	var asked, since [historyPlans]int64
	end := func(plan int, at int64) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if since[plan] != 0 {
			h.held = append(h.held, holding{clone, plan, asked[plan], since[plan], at})
		}
		since[plan] = 0
	}
	for range 12 {
		plan := random.IntN(historyPlans)
		command := []string{"claim", "claim", "claim", "release", "release", "claim --force"}[random.IntN(6)]
		if command == "claim --force" && plan > 1 { // Half of the plans are never taken over.
			command = "claim"
		}
		trouble := troubles[max(0, random.IntN(2*len(troubles))-len(troubles))]

		began := h.clock.Add(1)
		if command == "release" {
			end(plan, began)
		}
		r := s.try(fmt.Sprintf("cd ../c%d; rm -f cut; AW_OWNER=same %s aw %s plan-%d", clone, trouble, command, plan+1))
		ended := h.clock.Add(1)
		if command == "claim --force" {
			h.mu.Lock()
			h.takeovers = append(h.takeovers, holding{clone, plan, began, began, ended})
			h.mu.Unlock()
		}
		if r.code == 0 && command != "release" {
			end(plan, began)
			asked[plan], since[plan] = began, ended
		}
	}
	for plan := range since {
		end(plan, forever)
	}
}

// contested reports whether another clone may have taken a holding over by some time.
func (h *history) contested(held holding, by int64) bool {
	return slices.ContainsFunc(h.takeovers, func(takeover holding) bool {
		return takeover.plan == held.plan && takeover.clone != held.clone && takeover.from < by && takeover.to > held.asked
	})
}

func TestNoTwoClonesAreToldThatTheyHoldOnePlan(t *testing.T) {
	skipUnlessLong(t)
	const clones = 8
	s := parallel(t)
	makeTeam(s, clones)
	h := new(history)
	var playing sync.WaitGroup
	for clone := range clones {
		playing.Go(func() { h.play(s, clone, rand.New(rand.NewPCG(16, uint64(clone)))) })
	}
	playing.Wait()

	if len(h.held) < historyPlans {
		t.Fatalf("only %d claims were granted", len(h.held))
	}
	for _, a := range h.held {
		for _, b := range h.held {
			both := max(a.from, b.from)
			if a.plan == b.plan && a.clone < b.clone && both < min(a.to, b.to) && !h.contested(a, both) && !h.contested(b, both) {
				t.Errorf("%+v and %+v overlap", a, b)
			}
		}
		if a.to == forever && !h.contested(a, forever) {
			standing := fmt.Sprintf(`.claims[] | select(.cc_id == "plan-%d" and (.remote | not)) | .sharing`, a.plan+1)
			if got := s.query(fmt.Sprintf("rm -f ../c%d/cut; aw -C ../c%[1]d status --fetch --json", a.clone), standing); got != `"shared"` {
				t.Errorf("%+v is %s in the end", a, got)
			}
		}
	}
}
