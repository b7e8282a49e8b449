//go:build unix

package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/sys/disk"
)

// precious is a worktree with every common kind of work in it.
const precious = `aw worktree w; cd worktrees/w
echo c > committed; git add .; git commit -qm Work
echo s >> README; git add README; echo u > src/untracked; echo SECRET > .env; cd ../..
`

// pausedMerge is a worktree in a conflict, with an empty folder and a private one.
const pausedMerge = `aw worktree w; echo theirs > README; git commit -qam Theirs; cd worktrees/w
echo ours > README; git commit -qam Ours; not git merge main
mkdir empty; mkdir -m 700 keys; echo k > keys/k; cd ../..
`

// wreck destroys all of that but the ignored file, as a careless agent would.
const wreck = `git -C worktrees/w reset -q --hard HEAD~; git -C worktrees/w clean -qfd; echo junk > worktrees/w/junk
`

// landedWork is a clean worktree whose branch was squashed into trunk.
const landedWork = `aw worktree w; cd worktrees/w
echo c > committed; git add .; git commit -qm Work; cd ../..
git merge -q --squash w; git commit -qm Squashed
`

// occupant stands in the worktree, so that a removal leaves a husk.
const occupant = `cd worktrees/w/src
sleep 600 >/dev/null 2>&1 &
cd ../../..
`

// unthinnedRescue removes w by force, and leaves its rescue for the next
// background deletion: a process stands in it until the first has given up.
const unthinnedRescue = `TEST_AT='published:cd .git/activework/rescues/*/tree; sleep 600 >/dev/null 2>&1 & echo $! > $TEST_WORK/pid' aw worktree-remove w --force
while ps -eo args | grep -q "[_]_activework-reap -C $PWD"; do sleep 0.01; done
pid=$(cat ../pid)
kill $pid
while [ -e /proc/$pid/cwd ]; do sleep 0.01; done`

// stackWithAGap is a stack whose lower branch has no worktree, and was amended, while trunk has moved.
const stackWithAGap = `aw worktree low; cd worktrees/low; echo old > low; git add .; git commit -qm Low; cd ../..
aw worktree top --base low; cd worktrees/top; echo top > top; git add .; git commit -qm Top; cd ../low
echo new > low; git commit -qam Better --amend; cd ../..; aw release-and-cleanup low
echo news > news; git add news; git commit -qm News
`

// These scripts follow a crash. Each repeats or undoes the command, and checks the outcome.
const (
	createAgain = `aw worktree w
		test -f worktrees/w/src/app.txt
		test "$(git -C worktrees/w branch --show-current)" = w
		changes=$(git -C worktrees/w status --porcelain)
		test -z "$changes"`
	releaseAgain = `aw release w
		test -d .git/worktrees/w
		not test -e .git/worktrees/w/locked`
	removeAgain = `aw release-and-cleanup w
		left=$(ls -A worktrees)
		test -z "$left"
		branches=$(git branch --list w)
		test -z "$branches"`
	syncAndUndo = `aw sync w
		test -f worktrees/w/a
		aw undo w`
	syncStackAgain = `aw sync top
		git -C worktrees/top log --format=%s main.. > ../subjects
		printf 'Top\nBetter\n' | cmp - ../subjects
		cat .git/activework/branches/*.json > ../records
		grep -q "\"stands_on\":\"$(git rev-parse low)" ../records`
	undoAgain     = `[ ! -e worktrees/w/junk ] || aw undo w`
	rebuildAgain  = `[ -e worktrees/w/src/untracked ] || aw undo w`
	restoreIfGone = `[ -f worktrees/w/README ] || aw restore w`
)

// crashCase is a command to kill, and the scripts that run around it.
type crashCase struct {
	name string
	// before makes the worktree w, which must be the same again in the end.
	before string
	// prepare runs next, and may change anything.
	prepare string
	command string
	// after runs after the crash, and must succeed.
	after string
	// away puts the worktrees on another filesystem.
	away bool
}

var crashCases = []crashCase{
	{name: "create", command: "worktree w", after: createAgain},
	{name: "create in a husk", prepare: "aw worktree w\n" + occupant + "aw worktree-remove w --force; test -d worktrees/w/src", command: "worktree w", after: createAgain},
	{name: "release", before: precious, command: "release w", after: releaseAgain},
	{name: "remove clean", prepare: "aw worktree w", command: "release-and-cleanup w", after: removeAgain},
	{name: "remove", before: precious, command: "worktree-remove w --force --delete-branch", after: restoreIfGone},
	{name: "remove leaving a husk", before: precious + occupant, command: "worktree-remove w --force", after: restoreIfGone},
	{name: "remove from another filesystem", before: precious, command: "worktree-remove w --force", after: restoreIfGone, away: true},
	{name: "sweep", before: precious, prepare: "aw release w; aw worktree x; aw release x", command: "cleanup --force", after: restoreIfGone},
	{name: "restore", before: precious, prepare: "aw worktree-remove w --force --delete-branch; " + settleScript, command: "restore w", after: restoreIfGone},
	{name: "restore to another filesystem", before: precious, prepare: "aw worktree-remove w --force; " + settleScript, command: "restore w", after: restoreIfGone, away: true},
	{name: "checkpoint", before: precious, command: "checkpoint w", after: "aw checkpoint w; " + wreck + "aw undo w"},
	{name: "undo", before: precious, prepare: "aw checkpoint w; " + wreck, command: "undo w", after: undoAgain},
	{name: "undo to a paused merge", before: pausedMerge, prepare: "aw checkpoint w; git -C worktrees/w merge --abort; git -C worktrees/w switch -qc other; " + wreck, command: "undo w", after: undoAgain + "; git -C worktrees/w rev-parse MERGE_HEAD"},
	{name: "collect", before: precious, prepare: "aw checkpoint --all; echo u > other; aw checkpoint", command: "checkpoint --drop", after: "aw checkpoint --drop; " + wreck + "aw undo w"},
	{name: "rebuild", before: precious, prepare: "aw checkpoint w; rm -rf worktrees/w", command: "restore w", after: rebuildAgain},
	{name: "restore from history", before: landedWork, prepare: "aw release-and-cleanup w", command: "restore w", after: restoreIfGone},
	{name: "sync", before: precious, prepare: "seq 3 > a; echo x >> src/app.txt; git add .; git commit -qm News", command: "sync w", after: syncAndUndo},
	{name: "sync a stack", before: precious, prepare: stackWithAGap, command: "sync top", after: syncStackAgain},
	{name: "thin", before: precious, prepare: unthinnedRescue, command: cli.ReapCommand, after: restoreIfGone},
}

func TestKillAtEveryStep(t *testing.T) {
	t.Parallel()
	for _, c := range crashCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.away && otherFilesystem() == "" {
				t.Skip("needs a second filesystem")
			}
			start := c.starter(t)
			atEveryStep(t, func(t *testing.T, step int) bool {
				s, before := start(t)
				return c.killAndRecover(t, s, before, step)
			})
		})
	}
}

// atEveryStep has attempt kill a command at its first step boundary, then at its second, and so on,
// until the command runs through or an attempt fails. Without -long it takes only every seventh boundary.
func atEveryStep(t *testing.T, attempt func(t *testing.T, step int) (killed bool)) {
	stride := bySize(7, 1)
	first := 1 + len(t.Name())%min(stride, 3) // Commands that share steps are then killed at different ones.
	for step, killed := first, true; killed; step += stride {
		killed = false
		t.Run(fmt.Sprint(step), func(t *testing.T) { killed = attempt(t, step) })
	}
}

// killAtStep runs aw, and reports whether it got as far as the step that kills it.
func (s *sandbox) killAtStep(t *testing.T, step int, command string) (killed bool) {
	t.Helper()
	r := s.try(fmt.Sprintf("TEST_KILL_AT=%d exec aw %s", step, command))
	t.Log(r)
	switch {
	case r.code == exitKilled:
		return true
	case r.code != 0:
		t.Fatal("the command failed before it was killed")
	case step <= 2:
		t.Fatal("the command has too few step boundaries to be killed at")
	}
	return false
}

// starter returns a function that gives each attempt its starting point, and the snapshot of w from before.
func (c crashCase) starter(t *testing.T) func(*testing.T) (*sandbox, string) {
	canBeCopied := !c.away && !strings.Contains(c.before+c.prepare, occupant)
	if !canBeCopied {
		return c.build
	}
	s, before := c.build(t)
	kept := keepScene(t, s)
	return func(t *testing.T) (*sandbox, string) { return kept.freshCopy(t), before }
}

func (c crashCase) build(t *testing.T) (s *sandbox, before string) {
	s = newSandbox(t)
	if c.away {
		away := s.run("mktemp -d " + otherFilesystem() + "/aw-test-XXXXXX")
		t.Cleanup(func() {
			s.try(settleScript)
			_ = disk.RemoveTree(away)
		})
		s.run("ln -s " + away + " worktrees")
	}
	if c.before != "" {
		s.run(c.before)
		before = s.snapshot()
	}
	s.run(c.prepare)
	return s, before
}

func (c crashCase) killAndRecover(t *testing.T, s *sandbox, before string, step int) (killed bool) {
	if !s.killAtStep(t, step, c.command) {
		return false
	}

	// Any command that changes something recovers from the crash.
	s.run("aw claim next; aw release next")
	s.run(c.after)
	s.run(settleScript + "; aw doctor; git fsck")
	if c.before != "" {
		if after := s.snapshot(); after != before {
			t.Fatalf("before:\n%s\nafter:\n%s", before, after)
		}
	}
	s.expect(`find -H worktrees .git/activework -name '.aw-*' -o -path '*/staging/*' -o -path '*/journal/*'`, "")
	return true
}

func TestKillAtEveryStepOfARun(t *testing.T) {
	t.Parallel()
	const work = `work ../specs --parallel --merge --agent 'echo work >> result'`
	atEveryStep(t, func(t *testing.T, step int) bool {
		s := newSandbox(t)
		s.run("mkdir ../specs; touch ../specs/a.md")
		killed := s.killAtStep(t, step, work)
		s.run("aw " + work + "; aw cleanup; aw doctor")
		s.expect("cat result; git status --porcelain; git branch; ls -A worktrees", "work\n* main")
		return killed
	})
}

func TestKillAtEveryStepOfAMergeLeavesTrunkWhole(t *testing.T) {
	t.Parallel()
	const state = `git status --porcelain; git log -1 --format=%s; find .git -name '*.lock' -not -path '.git/activework/*'; find .git -name 'activework-swap'`
	built := newSandbox(t)
	built.run(`aw worktree w; cd worktrees/w
		git rm -q README; mkdir README; echo new > README/inside; echo more >> src/app.txt; git add .; git commit -qm Work
		cd ../..; echo mine >> .gitignore; echo staged > staged; git add staged`)
	kept := keepScene(t, built)
	atEveryStep(t, func(t *testing.T, step int) bool {
		s := kept.freshCopy(t)
		killed := s.killAtStep(t, step, "merge w")
		s.run("aw claim next; aw release next")
		const local = " M .gitignore\nA  staged\n"
		if got := s.run(state); got != local+"First commit" && got != local+"Work" {
			t.Fatalf("the checkout is neither old nor new:\n%s", got)
		}
		s.expect("aw merge w >&2; "+state, local+"Work")
		return killed
	})
}

func TestKillInsideGitLeavesNoLockToDeleteByHand(t *testing.T) {
	s := parallel(t)
	s.run(`printf '#!/bin/sh\n[ $1 != prepared ] || kill -9 0\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*`)
	s.exits(exitKilled, "exec aw worktree w")
	s.run(`test -e .git/refs/heads/w.lock; mv .git/hooks/reference-transaction ..; aw worktree w; mv ../reference-transaction .git/hooks`)
	s.exits(exitKilled, "exec aw release-and-cleanup w")
	s.expect(`rm .git/hooks/*; aw cleanup >&2; git branch --list w; find .git -name '*.lock' -not -path '.git/activework/*'`, "")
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

func TestKillWhileTrunkIsCheckedOutChangesNothing(t *testing.T) {
	s := parallel(t)
	s.run(`aw worktree w; (cd worktrees/w; echo new > a; echo new > z; git rm -q README; git add .; git commit -qm Work)
		echo local >> src/app.txt; echo 'z filter=die' > .git/info/attributes; git config filter.die.smudge 'kill -9 0'`)
	s.exits(exitKilled, "exec aw merge w")
	s.expect("git status --porcelain; ls", " M src/app.txt\nREADME\nactive-work.yaml\nsrc\nworktrees")
	s.expect("rm .git/info/attributes; aw merge w >&2; aw release-and-cleanup w >&2; git status --porcelain; cat a z; git branch", " M src/app.txt\nnew\nnew\n* main")
}
