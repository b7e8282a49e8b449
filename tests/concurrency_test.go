//go:build unix

package tests

import (
	"fmt"
	"maps"
	"strings"
	"syscall"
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
	if codes, output := s.together(8, `path=$(aw worktree w --owner me); test -f "$path/src/app.txt"`); codes[0] != 8 {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
}

func TestSweepsBesideSweepsAndCreatesAreSafe(t *testing.T) {
	skipUnlessLong(t)
	s := parallel(t)
	s.run("for n in 1 2 3 4 5 6 7 8; do aw worktree old$n; aw release old$n; done")
	if codes, output := s.together(12, "if [ $((N % 3)) = 0 ]; then aw cleanup --force; else aw worktree new$N; fi"); codes[0] != 12 {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
	s.expect("echo $(ls worktrees/new*/README | wc -l) $(ls -A worktrees | wc -l) $(git branch | wc -l)", "8 8 9")
	expectRescues(s, "[]")
}

func TestStatusInALoopNeverBlocksACommit(t *testing.T) {
	s := parallel(t)
	s.run("aw worktree w")
	watcher := s.start("until [ -e ../done ]; do touch ../watching; aw status; done")
	s.run("until [ -e ../watching ]; do sleep 0.01; done")
	s.run("cd worktrees/w; for n in $(seq 40); do echo $n >> README; git commit -qam $n; done; touch $TEST_WORK/done")
	if r := watcher.wait(); r.code != 0 {
		t.Fatal(r)
	}
}

func TestTwoRunsAtOnceLeaveEachOtherAlone(t *testing.T) {
	s := parallel(t)
	s.run("mkdir ../one ../two; touch ../one/a.md ../one/b.md ../two/c.md")
	const agent = ` --parallel --merge --agent 'echo > $AW_TASK; touch $TEST_WORK/up-$AW_TASK; until [ -e $TEST_WORK/go ]; do sleep 0.02; done'`
	one, two := s.start("exec aw work ../one"+agent), s.start("exec aw work ../two"+agent)
	s.run("cd ..; until [ -e up-a -a -e up-b -a -e up-c ]; do sleep 0.02; done")
	if r := s.try("aw work ../one" + agent); r.code != 1 || !strings.Contains(r.stdout, "another run has this task") {
		t.Error(r)
	}
	_ = two.Process.Signal(syscall.SIGTERM)
	if r := two.wait(); r.code != 128+int(syscall.SIGTERM) {
		t.Error(r)
	}
	s.expect("aw cleanup --force >&2; ls worktrees; touch ../go", "a\nb")
	if r := one.wait(); r.code != 0 {
		t.Fatal(r)
	}
	s.expect("git ls-files a b c; ls -A worktrees", "a\nb")
}

func TestMergesQueueAcrossProcesses(t *testing.T) {
	s := parallel(t)
	s.run(`for n in 0 1 2 3; do
			aw worktree w$n
			(cd worktrees/w$n; echo > f$n; git add .; git commit -qm $n)
			aw release w$n
		done`)
	// The check fails if another one is running.
	const verify = `'set -e; mkdir $TEST_WORK/busy; sleep 0.1; rmdir $TEST_WORK/busy; echo checked >> $TEST_WORK/checks'`
	if codes, output := s.together(4, "aw merge w$N --verify "+verify); codes[0] != 4 {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
	s.expect("grep -c checked ../checks", "4")
	s.expect("echo f?; git status --porcelain; ls -A worktrees", "f0 f1 f2 f3")
}

func TestMergeNeverMovesABranchThatTheUserIsSwitchingTo(t *testing.T) {
	s := parallel(t)
	s.run(`git switch -qc other; echo > slow; git add .; git commit -qm Other
		git switch -qc feat; git commit -q --allow-empty -m Feat
		git switch -q main
		mkdir .git/info; echo 'slow filter=slow' > .git/info/attributes
		git config filter.slow.smudge 'touch $TEST_WORK/up; sleep 0.5; cat'`)
	switching := s.start("git switch -q other")
	s.run("until [ -e ../up ]; do sleep 0.02; done; aw merge feat")
	if r := switching.wait(); r.code != 0 {
		t.Error(r)
	}
	s.expect("git log -1 --format=%s main; git log -1 --format=%s other", "Feat\nOther")
}
