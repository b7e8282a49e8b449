//go:build unix

package tests

import (
	"fmt"
	"maps"
	"testing"
)

// together runs n copies of a script at once, with $N set, and counts the exit codes.
func (s *sandbox) together(n int, script string) (codes map[int]int, output string) {
	var running []*process
	for i := range n {
		running = append(running, s.start(fmt.Sprintf("N=%d; %s", i, script)))
	}
	codes = map[int]int{}
	for _, p := range running {
		r := p.wait()
		codes[r.code]++
		output += r.stderr
	}
	return codes, output
}

func TestThirtyTwoCreatesAtOnceAllSucceed(t *testing.T) {
	s := parallel(t)
	if codes, output := s.together(32, "aw worktree w$N"); codes[0] != 32 {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
	if got := s.query("aw status --json", `[(.claims | length), ([.worktrees[] | select(.dirty | not).port] | unique | length)]`); got != "[32,32]" {
		t.Errorf("claims, and clean worktrees with ports of their own: %s", got)
	}
}

func TestOfSixteenRacingForOnePlanOneWins(t *testing.T) {
	s := parallel(t)
	if codes, output := s.together(16, "aw worktree w$N --plan 7"); !maps.Equal(codes, map[int]int{0: 1, 3: 15}) {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
	s.expect("echo $(ls -A worktrees | wc -l) $(ls .git/worktrees | wc -l) $(git branch | wc -l)", "1 1 2")
}

func TestOneOwnerRepeatingACreateAlwaysGetsAWholeWorktree(t *testing.T) {
	s := parallel(t)
	if codes, output := s.together(8, `test -f "$(aw worktree w --owner me)/src/app.txt"`); codes[0] != 8 {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
}

func TestSweepsBesideSweepsAndCreatesAreSafe(t *testing.T) {
	s := parallel(t)
	s.run("for n in 1 2 3 4 5 6 7 8; do aw worktree old$n; aw release old$n; done")
	if codes, output := s.together(12, "if [ $((N % 3)) = 0 ]; then aw cleanup --force; else aw worktree new$N; fi"); codes[0] != 12 {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
	s.expect("echo $(ls worktrees/new*/README | wc -l) $(ls -A worktrees | wc -l) $(git branch | wc -l)", "8 8 9")
	s.expect("aw restore", "No rescues")
}

func TestStatusInALoopNeverBlocksACommit(t *testing.T) {
	s := parallel(t)
	s.run("aw worktree w")
	watcher := s.start("until [ -e ../done ]; do aw status; done")
	s.run("cd worktrees/w; for n in $(seq 40); do echo $n >> README; git commit -qam $n; done; touch $TEST_WORK/done")
	if r := watcher.wait(); r.code != 0 {
		t.Fatal(r)
	}
}
