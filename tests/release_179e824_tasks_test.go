//go:build unix

package tests

func checkTasksKeepTheirStatesLogsAndWork(s *sandbox) {
	expectSameValues(s, "aw status --json", "status.json", "[.tasks[] | .id, .status, .branch, .worktree, .exit_code, .merged]")
	s.expect("aw logs failed; cat worktrees/failed/failed.txt", "output of failed\nfirst")
	expectMention(s, "aw logs", "interrupted")
	s.expect("aw restore interrupted >&2; cat worktrees/interrupted/interrupted.txt", "first")

	// None of these needs its agent again.
	s.run("aw work ../specs/merged.md ../specs/completed.md ../specs/rejected.md --parallel --merge --agent false")
	s.expect("grep first *.txt", "completed.txt:first\nmerged.txt:first\nrejected.txt:first")
}

func checkDeadRunCommitsOnlyTheAgentsWork(s *sandbox) {
	// The request to stop was meant for the dead run, and does not stop this one.
	s.run(`aw work ../specs --parallel --agent 'echo second > $AW_TASK.txt'`)
	s.expect("git diff --name-only main finished; git show finished:finished.txt running:running.txt", "finished.txt\nfirst\nsecond")
	s.expect("aw restore running --as attempt >&2; cat worktrees/attempt/running.txt", "first")
}

func checkOwedBranchIsPushed(s *sandbox) {
	expectQuery(s, "aw status --json", "[.tasks[].status]", `["needs_attention"]`)
	s.run("aw work ../specs --parallel --push --agent false")
	expectQuery(s, "aw status --fetch --json", "[.claims, [.tasks[].status]]", `[[],["completed"]]`)
	s.expect("git -C ../origin.git rev-parse owed", readExpected(s, "tip"))
	expectMention(s, "git -C ../origin.git show refs/activework/claims:active-work.yaml", readExpected(s, "tip"))
}
