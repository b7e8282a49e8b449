//go:build unix

package tests

import (
	"strings"
	"testing"
)

// leftovers lists what an operation may not leave behind.
const leftovers = `find . -name '.aw-*' -o -name activework-swap -o -path '*/journal/*' -o -name index.lock`

// expectOutcome checks what a recovery has said of an operation, if it had to clear up after that operation.
func expectOutcome(t *testing.T, said, operation, want string) {
	t.Helper()
	if _, outcome, found := strings.Cut(said, "Cleared up after the interrupted "+operation); found && !strings.HasPrefix(outcome, ": "+want) {
		t.Errorf("the recovery did not say %q:\n%s", want, said)
	}
}

func TestKillAtEveryStepOfACarryLeavesTheWorkInOnePlace(t *testing.T) {
	t.Parallel()
	const work = `git status --porcelain -uall; git diff --cached; git diff; cat new/untracked`
	built := newSandbox(t)
	before := built.run(`echo staged >> README; git add README; echo unstaged >> README; rm src/app.txt; mkdir new; echo u > new/untracked; ` + work)
	kept := keepScene(t, built)
	atEveryStep(t, func(t *testing.T, step int) bool {
		s := kept.freshCopy(t)
		killed := s.killAtStep(t, step, "worktree w --carry")
		said := s.run("aw claim next 2>&1; aw release next")
		outcome := "it was finished, so the work is in w"
		if s.try("test -d worktrees/w").code != 0 {
			outcome = "it was taken back, so the work is still in " + s.repo
			s.expect(work, before)
			s.run("aw worktree w --carry")
		}
		expectOutcome(t, said, "move of uncommitted work into w", outcome)
		s.expect("cd worktrees/w; "+work, before)
		s.expect("git status --porcelain; "+settleScript+"; aw doctor >&2; "+leftovers, "")
		return killed
	})
}

func TestKillAtEveryStepOfARenameLeavesOneName(t *testing.T) {
	t.Parallel()
	const names = `git branch --format='%(refname:short)' | grep -v main; ls worktrees; git -C worktrees/* branch --show-current
		aw status --json > ../status; sed -n 's/.*"cc_id": "\(.*\)".*/\1/p' ../status | sort -u`
	built := newSandbox(t)
	built.run(precious + "aw checkpoint w; git init -q --bare ../remote; git remote add origin ../remote; git push -q origin w")
	before := built.snapshot()
	kept := keepScene(t, built)
	atEveryStep(t, func(t *testing.T, step int) bool {
		s := kept.freshCopy(t)
		killed := s.killAtStep(t, step, "rename w v")
		said := s.run("aw claim next 2>&1; aw release next")
		outcome := "it was finished, so the name is now v"
		if s.run(names) == "w\nw\nw\nw" {
			outcome = "it was taken back"
			s.run("aw rename w v")
		}
		expectOutcome(t, said, "rename of w", outcome)
		s.expect(names+"; git config branch.v.merge", "v\nv\nv\nv\nrefs/heads/w")
		s.expect("aw doctor >&2; aw rename v w >&2; "+leftovers, "")
		if after := s.snapshot(); after != before {
			t.Fatalf("before:\n%s\nafter:\n%s", before, after)
		}
		return killed
	})
}

func TestKillInsideGitsRenameLosesNoBranch(t *testing.T) {
	s := parallel(t)
	s.run(precious + `printf '#!/bin/sh\n[ $1 != committed ] || kill -9 0\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*`)
	s.exits(exitKilled, "exec aw rename w v")
	s.expect(`rm .git/hooks/*; aw claim next >&2; git -C worktrees/v log -1 --format='%s %D'; git config branch.w.activeworkid || true`, "Work HEAD -> v")
	s.run(`git reflog v | grep 'commit: Work'`)
}

func TestACommitAfterAKilledRenameLosesNoReflog(t *testing.T) {
	s := parallel(t)
	s.run(precious + `printf '#!/bin/sh\n[ $1 != prepared ] || kill -9 0\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/*`)
	s.exits(exitKilled, "exec aw rename w v")
	s.run(`rm .git/hooks/*; find .git -name 'w.lock' -delete; rm -f .git/packed-refs.lock; git -C worktrees/w commit -q --allow-empty -m Later`)
	s.expect(`aw claim next >&2; git log -g --format=%gs w | grep commit; find .git -name .tmp-renamed-log`, "commit: Later\ncommit: Work")
}
