//go:build unix

package tests

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// stubborn is an agent that leaves work, and a child that ignores SIGTERM. The
// task "quick" finishes instead.
const stubborn = `--agent 'echo work > $AW_TASK; [ $AW_TASK = quick ] && exit
(trap "" TERM; exec sleep 600) & echo $$ $! >> $TEST_WORK/pids; touch $TEST_WORK/up-$AW_TASK; wait'`

// slowVerify keeps the finished task's merge pending.
const slowVerify = `--merge --verify 'echo $$ >> $TEST_WORK/pids; touch $TEST_WORK/up-verify; sleep 600'`

// interruptRun starts a run, signals it once it is in full swing, and checks what is left.
func interruptRun(s *sandbox, program string, signal syscall.Signal, toGroup bool, then string) result {
	s.t.Helper()
	s.run("mkdir ../specs; cd ../specs; touch a.md b.md quick.md z.md; cd $OLDPWD; aw worktree mine")
	p := s.start("exec " + program + " work ../specs --parallel=3 " + stubborn + " " + slowVerify)
	s.run("cd ..; until [ -e up-a -a -e up-b -a -e up-verify ]; do sleep 0.02; done")
	pid := p.Process.Pid
	if toGroup {
		pid = -pid
	}
	_ = syscall.Kill(pid, signal)
	r := p.wait() // This waits for the output to close, and so for Mage's child too.
	s.run(then)
	s.expect(`for pid in $(cat ../pids); do ps -o stat= -p $pid | grep -v Z || true; done; ls -A worktrees; git branch --format='%(refname:short)'`, "mine\nmain\nmine\nquick")
	if got := s.query("aw status --json", `[[.claims[].cc_id], [.tasks[].status]]`); got != `[["mine"],["pending","pending","pending","pending"]]` {
		s.t.Fatalf("claims and tasks: %s\n%s", got, r)
	}
	s.expect("aw restore a --as saved >/dev/null; cat worktrees/saved/a", "work")
	// The rerun only merges the task that had finished.
	s.expect(`aw work ../specs --parallel --merge --agent 'echo again > $AW_TASK' >&2; cat a quick`, "again\nwork")
	return r
}

func TestASignalStopsTheAgentsAndRescuesTheirWork(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			// A terminal sends SIGINT to the whole group.
			if r := interruptRun(parallel(t), "aw", signal, signal == syscall.SIGINT, ""); r.code != 128+int(signal) {
				t.Error(r)
			}
		})
	}
}

func TestCleanupWindsUpAKilledRun(t *testing.T) {
	interruptRun(parallel(t), "aw", syscall.SIGKILL, false, "aw cleanup | grep 'dead run'; grep -q 'Rescued from a' .git/activework/logs/*.log")
}

func TestSignalsUnderMage(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			s := parallel(t)
			s.useSource()
			mage := s.run("go tool -n mage")
			r := interruptRun(s, mage, signal, signal == syscall.SIGINT, "")
			if r.code != 128+int(signal) || strings.Contains(r.stderr, "cleanup timeout") {
				t.Error(r)
			}
		})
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
	two.wait()
	s.expect("aw cleanup --force >&2; ls worktrees; touch ../go", "a\nb")
	if r := one.wait(); r.code != 0 {
		t.Fatal(r)
	}
	s.expect("git ls-files a b c; ls -A worktrees", "a\nb")
}

func TestMergesQueueAcrossProcesses(t *testing.T) {
	s := parallel(t)
	s.run("for n in 0 1 2 3; do (cd $(aw worktree w$n); echo > f$n; git add .; git commit -qm $n); aw release w$n; done")
	if codes, output := s.together(4, `aw merge w$N --verify 'mkdir $TEST_WORK/busy && sleep 0.1 && rmdir $TEST_WORK/busy'`); codes[0] != 4 {
		t.Fatalf("exit codes %v\n%s", codes, output)
	}
	s.expect("echo f?; git status --porcelain; ls -A worktrees", "f0 f1 f2 f3")
}

func TestKillWhileTrunkIsCheckedOutIsFinishedLater(t *testing.T) {
	s := parallel(t)
	s.run(`(cd $(aw worktree w); echo new > a; echo new > z; git rm -q README; git add .; git commit -qm Work)
		echo local >> src/app.txt; echo 'z filter=die' > .git/info/attributes; git config filter.die.smudge 'kill -9 0'`)
	if r := s.try("exec aw merge w"); r.code != 137 {
		t.Fatal(r)
	}
	s.expect("rm .git/info/attributes; aw release-and-cleanup w >&2; git status --porcelain; cat a z; git branch", " M src/app.txt\nnew\nnew\n* main")
}

func TestKillAtEveryStepOfARun(t *testing.T) {
	t.Parallel()
	const work = `aw work ../specs --parallel --merge --agent 'echo work >> result'`
	for step, killed := 1, true; killed; step++ {
		killed = false
		t.Run(fmt.Sprint(step), func(t *testing.T) {
			s := newSandbox(t)
			r := s.try(fmt.Sprintf("mkdir ../specs; touch ../specs/a.md; TEST_KILL_AT=%d exec %s", step, work))
			t.Log(r)
			s.expect(work+" >&2; aw cleanup >&2; aw doctor >&2; cat result; git status --porcelain; git branch; ls -A worktrees", "work\n* main")
			killed = r.code == 137
		})
	}
}

func TestMemoryStaysFlatHoweverMuchAnAgentPrints(t *testing.T) {
	s := parallel(t)
	p := s.start(`touch ../a.md; exec aw work ../a.md --agent 'head -c 150000000 /dev/zero | tr "\0" x' 2>/dev/null`)
	if r := p.wait(); r.code != 0 {
		t.Fatal(r)
	}
	s.expect("wc -c < .git/activework/logs/$(ls .git/activework/logs | head -n 1)/a.log | tr -d ' '", "150000000")
	if usage, _ := p.ProcessState.SysUsage().(*syscall.Rusage); usage.Maxrss > 100<<10 && runtime.GOOS == "linux" {
		t.Errorf("peak memory was %d KiB", usage.Maxrss)
	}
}

func TestASlowOrStuckReaderLosesNoOutputAndBlocksNoSignal(t *testing.T) {
	s := parallel(t)
	s.expect(`touch ../a.md ../b.md; aw work ../a.md --agent 'seq 16000; echo LAST' 2>&1 | { sleep 2; grep -c LAST; }`, "1")
	s.expect(`mkfifo ../pipe; sleep 600 < ../pipe >/dev/null 2>&1 &
		aw work ../b.md --parallel --agent 'touch $TEST_WORK/up; yes' > ../pipe 2>&1 &
		until [ -e ../up ]; do sleep 0.02; done; sleep 0.3; kill $!; wait $! || echo $?; ls -A worktrees`, "143")
}

func TestMergeNeverMovesABranchThatTheUserIsSwitchingTo(t *testing.T) {
	s := parallel(t)
	s.expect(`git switch -qc other; echo > slow; git add .; git commit -qm Other; git switch -qc feat; git commit -q --allow-empty -m Feat; git switch -q main
		mkdir .git/info; echo 'slow filter=slow' > .git/info/attributes; git config filter.slow.smudge 'touch $TEST_WORK/up; sleep 1; cat'
		git switch -q other & until [ -e ../up ]; do sleep 0.02; done
		aw merge feat >&2; wait; git log -1 --format=%s main; git log -1 --format=%s other`, "Feat\nOther")
}
