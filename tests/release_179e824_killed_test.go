//go:build unix

package tests

// recoverScript changes something unrelated, which first finishes or undoes an interrupted step.
const recoverScript = "aw claim unrelated"

// finishUndoScript does as doctor says: it runs undo in the worktree, if an undo is still unfinished.
func finishUndoScript(name string) string {
	return "if aw doctor | grep -q 'undo " + name + "'; then aw undo " + name + "; fi"
}

func checkKilledCreationIsUndone(s *sandbox) {
	s.run(recoverScript)
	expectClaims(s, `["unrelated"]`)
	s.expect(listBranchesScript, "main")
	expectHealthy(s)
}

func checkEarlyKilledRemovalIsUndone(s *sandbox) {
	s.run(recoverScript)
	expectSameCheckout(s, "w")
	expectClaims(s, `["w","unrelated"]`)
	expectHealthy(s, "w")
}

func checkLateKilledRemovalIsFinished(s *sandbox) {
	s.run(recoverScript)
	expectClaims(s, `["unrelated"]`)
	s.expect(listBranchesScript, "main")

	s.run(pruneScript + "; aw restore w")
	expectSameCheckout(s, "w")
}

func checkKilledReleaseLeavesAWholeClaim(s *sandbox) {
	s.run(recoverScript)
	expectQuery(s, "aw status --json", ".worktrees[0].claim | [.owner, .task]", `["ann","Work"]`)
	expectExitCode(s, "git worktree remove worktrees/w", 128)
}

func checkKilledRestoreIsFinished(s *sandbox) {
	s.run(recoverScript)
	expectSameCheckout(s, "w")
	expectRescues(s, "[]")
	expectHealthy(s, "w")
}

func checkKilledMergeLosesItsScratchWorktree(s *sandbox) {
	s.run(recoverScript)
	expectHealthy(s)
	expectNoFileNamed(s, "feature.txt")
	s.expect("git worktree list --porcelain | grep -c ^worktree; git log --format=%s main..w", "1\nAdd feature.txt")
}

func checkKilledMoveOfTrunkIsFinished(s *sandbox) {
	s.run(recoverScript)
	s.expect("git log -1 --format=%s main; git status --porcelain", "Add new.txt\n M src/app.txt")
	s.expect("test ! -e README; cat new.txt src/old.txt src/app.txt", "new.txt of w\nchanged\napp\nlocal")
	expectHealthy(s, "w")
}

func checkKilledSyncIsFinished(s *sandbox) {
	s.run(recoverScript)
	expectSameCheckout(s, "w")
	s.run("aw undo w")
	expectCheckout(s, "w", "before")
}

func checkKilledUndoIsFinished(s *sandbox) {
	s.run(recoverScript + "\n" + finishUndoScript("w"))
	expectSameCheckout(s, "w")

	// What the undo replaced was saved first.
	before := s.query("aw undo w --list --json", `[.checkpoints[] | select(.cause == "before undo")] | last | .id`)
	s.run("aw undo w --to " + before)
	expectCheckout(s, "w", "before")
}

func checkKilledRebuildIsFinished(s *sandbox) {
	s.run(usualUmask + recoverScript + "\n[ -d worktrees/aside ] || aw restore aside\n" + finishUndoScript("back"))
	expectSameCheckout(s, "aside")
	expectSameCheckout(s, "back")
	s.expect("ls -A worktrees", "aside\nback")
}
