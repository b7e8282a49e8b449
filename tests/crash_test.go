//go:build unix

package tests

import (
	"fmt"
	"testing"

	"github.com/activework/activework/internal/cli"
)

// precious is a worktree with every common kind of work in it.
const precious = `aw worktree w; cd worktrees/w
echo c > committed; git add .; git commit -qm Work
echo s >> README; git add README; echo u > src/untracked; echo SECRET > .env; cd ../..
`

// occupant stands in the worktree, so that a removal leaves a husk.
const occupant = `(cd worktrees/w/src; exec sleep 600 >/dev/null 2>&1) &
`

// TestKillAtEveryStep kills each command at its first step boundary, then at
// its second, and so on until it runs through.
func TestKillAtEveryStep(t *testing.T) {
	t.Parallel()
	const whole = `test -f worktrees/w/src/app.txt; test -z "$(git -C worktrees/w status --porcelain)"`
	const backAgain = `[ -f worktrees/w/README ] || aw restore w`
	for _, c := range []struct {
		name, before, prepare, command string
		// after must succeed, and bring back the worktree that before made.
		after string
		away  bool
	}{
		{name: "create", command: "worktree w", after: "aw worktree w; " + whole},
		{name: "create in a husk", prepare: "aw worktree w\n" + occupant + "sleep 0.1; aw worktree-remove w --force", command: "worktree w", after: "aw worktree w; " + whole},
		{name: "release", before: precious, command: "release w", after: "aw release w; ! test -e .git/worktrees/w/locked"},
		{name: "remove clean", prepare: "aw worktree w", command: "release-and-cleanup w", after: `aw release-and-cleanup w; test -z "$(ls -A worktrees; git branch --list w)"`},
		{name: "remove", before: precious, command: "worktree-remove w --force --delete-branch", after: backAgain},
		{name: "remove leaving a husk", before: precious + occupant, command: "worktree-remove w --force", after: backAgain},
		{name: "remove from another filesystem", before: precious, command: "worktree-remove w --force", after: backAgain, away: true},
		{name: "sweep", before: precious, prepare: "aw release w; aw worktree x; aw release x", command: "cleanup --force", after: backAgain},
		{name: "restore", before: precious, prepare: "aw worktree-remove w --force --delete-branch; " + settleScript, command: "restore w", after: backAgain},
		{name: "restore to another filesystem", before: precious, prepare: "aw worktree-remove w --force; " + settleScript, command: "restore w", after: backAgain, away: true},
		{name: "thin", before: precious, prepare: `TEST_AT='published:cd .git/activework/rescues/*/tree; sleep 600 >/dev/null 2>&1 & echo $! > $TEST_WORK/pid' aw worktree-remove w --force
			while ps -eo args | grep -q "[_]_activework-reap -C $PWD"; do sleep 0.01; done
			kill $(cat ../pid); while [ -e /proc/$(cat ../pid)/cwd ]; do sleep 0.01; done`, command: cli.ReapCommand, after: backAgain},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.away && otherFilesystem() == "" {
				t.Skip("needs a second filesystem")
			}
			for step, killed := 1, true; killed; step++ {
				killed = false
				t.Run(fmt.Sprint(step), func(t *testing.T) {
					s := newSandbox(t)
					if c.away {
						away := s.run("d=$(mktemp -d " + otherFilesystem() + "/aw-test-XXXXXX); ln -s $d worktrees; echo $d")
						t.Cleanup(func() { s.try(settleScript + "; rm -rf " + away) })
					}
					var before string
					if s.run(c.before); c.before != "" {
						before = s.snapshot()
					}
					s.run(c.prepare)
					r := s.try(fmt.Sprintf("TEST_KILL_AT=%d exec aw %s", step, c.command))
					if r.code == 0 && step > 2 {
						return
					} else if r.code != 137 {
						t.Fatal(r)
					}
					t.Log(r.stderr)
					s.run("aw claim next; aw release next; " + c.after + "\n" + settleScript + "; aw doctor; git fsck")
					if before != "" {
						if after := s.snapshot(); after != before {
							t.Fatalf("before:\n%s\nafter:\n%s", before, after)
						}
					}
					s.expect(`find -H worktrees .git/activework -name '.aw-*' -o -path '*/staging/*' -o -path '*/journal/*'`, "")
					killed = true
				})
			}
		})
	}
}

func TestKillInsideGitLeavesNoLockToDeleteByHand(t *testing.T) {
	s := parallel(t)
	s.run(`printf '#!/bin/sh\n[ $1 != prepared ] || kill -9 0\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*`)
	if r := s.try("exec aw worktree w"); r.code != 137 {
		t.Fatal(r)
	}
	s.run(`test -e .git/refs/heads/w.lock; mv .git/hooks/reference-transaction ..; aw worktree w; mv ../reference-transaction .git/hooks`)
	if r := s.try("exec aw release-and-cleanup w"); r.code != 137 {
		t.Fatal(r)
	}
	s.expect(`rm .git/hooks/*; aw cleanup >&2; git branch --list w; find .git -name '*.lock'`, "")
}

func TestKillDuringCheckoutStopsGitAndRollsBack(t *testing.T) {
	s := parallel(t)
	s.run(`mkdir -p .git/info; echo 'src/* filter=slow' > .git/info/attributes; git config filter.slow.smudge 'touch $TEST_WORK/started; sleep 600'`)
	p := s.start("exec aw worktree w >/dev/null 2>&1")
	s.run("until [ -e ../started ]; do sleep 0.01; done")
	if r := s.try("aw worktree-remove w --force"); r.code != 3 {
		t.Fatalf("a worktree that is being created was not refused: %s", r)
	}
	_ = p.Process.Kill()
	p.wait()
	s.expect("rm .git/info/attributes; aw worktree w >&2; git -C worktrees/w status --porcelain; aw restore", "No rescues")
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
