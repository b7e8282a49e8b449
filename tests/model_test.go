//go:build unix

package tests

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/activework/activework/internal/sys/occupancy"
)

var (
	modelTime = flag.Duration("model", 0, "have the model test start new sequences for this long, instead of a few")
	modelSeed = flag.Int64("model-seed", 0, "run only the model's sequence with this seed, or with -model start from it")
)

const (
	quickSequences   = 4
	sequencesAtOnce  = 2
	movesPerSequence = 45
)

// TestModelLosesNothing runs random sequences of our commands, users' work,
// careless acts and crashes. After each move it checks that all promised work
// is still stored, and at the end it brings all of it back as a user would.
func TestModelLosesNothing(t *testing.T) {
	if *modelTime == 0 && *modelSeed == 0 {
		skipUnlessLong(t)
	}
	t.Parallel()
	first := max(*modelSeed, 1)
	deadline := time.Now().Add(*modelTime)
	isWanted := func(seed int64) bool {
		switch {
		case *modelTime > 0:
			return time.Now().Before(deadline)
		case *modelSeed > 0:
			return seed == first
		}
		return seed <= quickSequences
	}

	counts := &tally{counts: map[string]int{}}
	var started atomic.Int64
	var group sync.WaitGroup
	for range sequencesAtOnce {
		group.Go(func() {
			for !t.Failed() {
				seed := first + started.Add(1) - 1
				if !isWanted(seed) {
					return
				}
				t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { runSequence(t, seed, counts) })
			}
		})
	}
	group.Wait()
	t.Log(counts)
}

// model is one sequence: a repository, what it looks like, and what it owes its user.
type model struct {
	*sandbox
	promises
	random *rand.Rand
	counts *tally
	// worktrees holds every registered worktree by name, as last observed.
	worktrees map[string]checkoutState
	// branches holds the tip of every branch, as last observed.
	branches map[string]objectID
	// steps lists the scripts that have changed something.
	steps []string
}

// modelMove is something that can happen next. It does nothing if it does not apply.
type modelMove struct {
	weight int
	play   func(*model)
}

var modelMoves = []modelMove{
	{5, (*model).createWorktree},
	{3, (*model).release},
	{8, (*model).remove},
	{2, (*model).merge},
	{2, (*model).cleanup},
	{7, (*model).checkpoint},
	{6, (*model).undo},
	{3, (*model).undoOneFile},
	{1, (*model).dropCheckpoints},
	{6, (*model).restore},
	{14, (*model).edit},
	{7, (*model).commit},
	{3, (*model).amend},
	{3, (*model).rebase},
	{3, (*model).switchHead},
	{2, (*model).squashAnyBranch},
	{3, (*model).finishTask},
	{4, (*model).destroyWork},
	{1, (*model).deleteFolder},
	{2, (*model).collectGarbage},
}

func runSequence(t *testing.T, seed int64, counts *tally) {
	m := &model{sandbox: newSandbox(t), promises: newPromises(), random: rand.New(rand.NewPCG(uint64(seed), 0)), counts: counts}
	m.env = append(m.env, "AW_OWNER=tester")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("to repeat it: go test ./tests -run TestModel -model-seed %d\nsteps:\n%s", seed, strings.Join(m.steps, "\n"))
		}
	})

	m.observe()
	for played := 0; played < movesPerSequence; {
		stepsBefore := len(m.steps)
		m.pickMove().play(m)
		if len(m.steps) > stepsBefore {
			m.checkStored()
			played++
		}
	}
	m.recoverEverything()
	counts.add("sequences", 1)
	counts.add("moves", movesPerSequence)
}

func (m *model) pickMove() modelMove {
	var lots []modelMove
	for _, move := range modelMoves {
		lots = append(lots, slices.Repeat([]modelMove{move}, move.weight)...)
	}
	return oneOf(m, lots...)
}

func oneOf[T any](m *model, choices ...T) T { return choices[m.random.IntN(len(choices))] }

func (m *model) oneTimeIn(times int) bool { return m.random.IntN(times) == 0 }

// pickWorktree returns a random worktree of those that fit, if there is one.
func (m *model) pickWorktree(fits func(checkoutState) bool) (checkoutState, bool) {
	fitting := slices.DeleteFunc(m.allWorktrees(), func(tree checkoutState) bool { return !fits(tree) })
	if len(fitting) == 0 {
		return checkoutState{}, false
	}
	return oneOf(m, fitting...), true
}

func anyWorktree(checkoutState) bool { return true }

// uniqueWord returns a word that no other step uses.
func (m *model) uniqueWord() string { return fmt.Sprint("step", len(m.steps)+1) }

// step records and runs a script, which must end with one of the predicted exit codes.
func (m *model) step(script string, predicted ...int) result {
	m.t.Helper()
	r := m.try(script)
	m.steps = append(m.steps, fmt.Sprintf("%s  # %d: exit %d", script, len(m.steps)+1, r.code))
	if !slices.Contains(predicted, r.code) {
		m.t.Fatalf("%s\nthe model predicts exit %v, got %s", script, predicted, r)
	}
	m.awaitBackground()
	return r
}

// awaitBackground waits for the processes that a step has left running, so that a seed always plays out alike.
func (m *model) awaitBackground() {
	ended := func() bool { return len(occupancy.Marked(context.Background(), "TEST_WORK="+m.work)) == 0 }
	if err := await("the background processes", ended); err != nil {
		m.t.Fatalf("%v", err)
	}
}

// tally counts what has happened in all sequences.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string, count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[what] += count
}

func (t *tally) String() string {
	var out strings.Builder
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&out, "\n%6d  %s", t.counts[what], what)
	}
	return out.String()
}
