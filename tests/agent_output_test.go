//go:build unix

package tests

import (
	"runtime"
	"syscall"
	"testing"
)

func TestMemoryStaysFlatHoweverMuchAnAgentPrints(t *testing.T) {
	skipUnlessLong(t)
	if raceDetectorIsOn() {
		t.Skip("the race detector multiplies the memory that aw uses")
	}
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

func TestASlowReaderLosesNoOutput(t *testing.T) {
	s := parallel(t)
	s.expect(`touch ../a.md
		{ aw work ../a.md --agent 'seq 16000; echo LAST' 2>&1; touch ../succeeded; } | { sleep 2; grep -c LAST; }
		test -e ../succeeded`, "1")
}

func TestAStuckReaderBlocksNoSignal(t *testing.T) {
	s := parallel(t)
	s.run("touch ../b.md; mkfifo ../pipe")
	reader := s.start("exec sleep 600 < ../pipe")
	defer func() {
		_ = reader.Process.Kill()
		reader.wait()
	}()
	p := s.start(`exec aw work ../b.md --parallel --agent 'touch $TEST_WORK/up; yes' > ../pipe 2>&1`)
	s.run("until [ -e ../up ]; do sleep 0.02; done; sleep 0.3")
	if err := p.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if r := p.wait(); r.code != 128+int(syscall.SIGTERM) {
		t.Error(r)
	}
	s.expect("ls -A worktrees", "")
}
