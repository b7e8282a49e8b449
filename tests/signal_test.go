//go:build unix

package tests

import (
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
	if err := syscall.Kill(pid, signal); err != nil {
		s.t.Fatalf("%v", err)
	}
	r := p.wait() // This waits for the output to close, and so for Mage's child too.
	s.run(then)
	if err := checkEnded(s.run("cat ../pids")); err != nil {
		s.t.Fatalf("%v\n%s", err, r)
	}
	s.expect(`ls -A worktrees; git branch --format='%(refname:short)'`, "mine\nmain\nmine\nquick")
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
	for _, signal := range sample([]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}) {
		t.Run(signal.String(), func(t *testing.T) {
			// A terminal sends SIGINT to the whole group.
			if r := interruptRun(parallel(t), "aw", signal, signal == syscall.SIGINT, ""); r.code != 128+int(signal) {
				t.Error(r)
			}
		})
	}
}

func TestCleanupWindsUpAKilledRun(t *testing.T) {
	const windUp = `aw cleanup > ../cleanup-says
		grep -q 'dead run' ../cleanup-says
		grep -q 'Rescued from a' .git/activework/logs/*.log`
	if r := interruptRun(parallel(t), "aw", syscall.SIGKILL, false, windUp); r.code != exitKilled {
		t.Error(r)
	}
}

func TestSignalsUnderMage(t *testing.T) {
	skipUnlessLong(t)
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
