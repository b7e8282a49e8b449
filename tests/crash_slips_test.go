//go:build unix

package tests

import "testing"

// leftovers lists what an operation may not leave behind.
const leftovers = `find . -name '.aw-*' -o -name activework-swap -o -path '*/journal/*' -o -name index.lock`

func TestKillAtEveryStepOfACarryLeavesTheWorkInOnePlace(t *testing.T) {
	t.Parallel()
	const work = `git status --porcelain -uall; git diff --cached; git diff; cat new/untracked`
	built := newSandbox(t)
	before := built.run(`echo staged >> README; git add README; echo unstaged >> README; rm src/app.txt; mkdir new; echo u > new/untracked; ` + work)
	kept := keepScene(t, built)
	atEveryStep(t, func(t *testing.T, step int) bool {
		s := kept.freshCopy(t)
		killed := s.killAtStep(t, step, "worktree w --carry")
		s.run("aw claim next; aw release next")
		if s.try("test -d worktrees/w").code != 0 {
			s.expect(work, before)
			s.run("aw worktree w --carry")
		}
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
		s.run("aw claim next; aw release next")
		if s.run(names) == "w\nw\nw\nw" {
			s.run("aw rename w v")
		}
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
