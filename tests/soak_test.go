//go:build unix

package tests

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var soak = flag.Duration("soak", 0, "run the soak test for this long, with 16 processes, instead of briefly")

// soakCommit commits in a worktree that the worker has claimed, and notes the
// commit. It is never killed: plain git does not clean up after SIGKILL.
const soakCommit = `path=$(aw worktree $W --owner $ME) || exit 0
cd "$path"; echo $N > $ME-$N; git add .; git commit -qm "$ME $N"; git rev-parse HEAD >> $TEST_WORK/commits`

var soakCommands = []string{
	"worktree $W --owner $ME", "release $W --owner $ME", "release-and-cleanup $W --owner $ME",
	"release-and-cleanup $W --owner $ME --discard --delete-branch", "worktree-remove $W", "merge $W",
	"merge $W --verify true", "cleanup", "cleanup --force", "restore $W", "status",
}

// TestSoak has processes work on a few shared names at random, and kills some.
// Which commands run is seeded; how they interleave is not.
func TestSoak(t *testing.T) {
	if *soak == 0 {
		skipUnlessLong(t)
	}
	s := parallel(t)
	workers, steps, deadline := 6, 20, time.Now().Add(time.Hour)
	if *soak > 0 {
		workers, steps, deadline = 16, 1<<30, time.Now().Add(*soak)
	}
	var group sync.WaitGroup
	var mu sync.Mutex
	codes := map[int]int{}
	for worker := range workers {
		group.Go(func() {
			random := rand.New(rand.NewPCG(29, uint64(worker)))
			for step := 0; step < steps && time.Now().Before(deadline); step++ {
				script := fmt.Sprintf("ME=p%d N=%d W=w%d; ", worker, step, (worker+random.IntN(2))%workers)
				r := s.soakStep(random, script)
				// A fault in the Go runtime exits with 2, and so does a mistyped command.
				if r.code == 2 || strings.Contains(r.stderr, "panic") || strings.Contains(r.stderr, "cannot finish") {
					t.Errorf("%s: %s", script, r)
				} else if r.code == 1 && !strings.Contains(r.stderr, "there is no") {
					t.Logf("%s: %s", script, r)
				}
				mu.Lock()
				codes[r.code]++
				mu.Unlock()
			}
		})
	}
	group.Wait()
	s.run("aw doctor --fix; " + settleScript + "; aw doctor; git gc -q --prune=now; git fsck")
	s.expect("git status --porcelain; find .git -name '*.lock' -not -path '.git/activework/*'", "")
	// Doctor has checked that each rescue and each history has its hold, which is a reflog entry.
	reachable := s.run("git rev-list --all --reflog")
	commits := strings.Fields(s.run("cat ../commits"))
	if len(commits) == 0 {
		t.Error("no commit was made")
	}
	for _, commit := range commits {
		if !strings.Contains(reachable, commit) {
			t.Errorf("commit %s was lost", commit)
		}
	}
	t.Logf("%d commits; commands by exit code: %v", len(commits), codes)
}

func (s *sandbox) soakStep(random *rand.Rand, variables string) result {
	if random.IntN(4) == 0 {
		return s.try(variables + soakCommit)
	}
	p := s.start(variables + "exec aw " + soakCommands[random.IntN(len(soakCommands))])
	if target := p.Process.Pid; random.IntN(3) == 0 {
		if random.IntN(2) == 0 {
			target = -target // Its git processes die too.
		}
		delay := time.Duration(random.IntN(400)) * time.Millisecond
		defer time.AfterFunc(delay, func() { _ = syscall.Kill(target, syscall.SIGKILL) }).Stop()
	}
	return p.wait()
}
