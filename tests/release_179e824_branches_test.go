//go:build unix

package tests

func checkChildMovesOnlyItsOwnCommits(s *sandbox) {
	expectQuery(s, "aw status --json", "[.worktrees[] | select(.parent | length > 0) | {(.name): .parent}] | add", `{"docs":"ui","ui":"api"}`)
	s.run("aw sync ui")
	s.expect("git log --format=%s main..ui; git rev-parse ui~", "Add ui.txt\nAdd final.txt\nAdd api.txt\n"+s.run("git rev-parse api"))
	s.expect("ls worktrees/ui", "README\napi.txt\nfinal.txt\nsrc\nui.txt")
}

func checkMergedChildCountsAsLanded(s *sandbox) {
	expectQuery(s, "aw release-and-cleanup child --json", "[.deleted_branches, .rescued]", `[["child"],[]]`)
	s.expect("ls *.txt", "child.txt")
}

func checkPushReplacesOnlyWhatWasTakenIn(s *sandbox) {
	s.run("aw pr squashed")
	s.expect("git -C ../origin.git log --format=%s main..squashed; git -C ../origin.git show squashed:theirs.txt", "Squash it all\ntheirs.txt of a colleague")

	expectExitCode(s, "aw pr undone", 3)
	s.expect("git -C ../origin.git log --format=%s main..undone", "Add theirs.txt\nAdd ours.txt")
}

func checkResolvedCommitCountsAsTakenIn(s *sandbox) {
	s.run("aw pr w")
	s.expect("git -C ../origin.git show w:clash.txt", "resolved")
}

func checkCommitThatWasTakenOffStaysOff(s *sandbox) {
	expectExitCode(s, "aw pr w", 3)
	s.expect("git -C ../origin.git log --format=%s main..w", "Add ours.txt")
}

func checkReviewFollowsItsForkAndRunsNothing(s *sandbox) {
	// The first two commands fetch nothing, so only what was stored says that this is a fork's code.
	s.run("aw release-and-cleanup pr-12; aw worktree pr-12; aw sync pr-12")
	s.expect("git log --format=%s main..pr-12; cat worktrees/pr-12/fork.txt", "Add notes.txt\nSecond version\nsecond")
	s.run(`test ! -e "$HOME/ran"; test ! -e worktrees/pr-12/.env`)
}

func checkPullRequestIsRemembered(s *sandbox) {
	expectQuery(s, "aw status --json", ".worktrees[0].pr | [.number, .url, .state, .checks, .review, .fetched_at]",
		`[7,"https://github.example.com/team/app/pull/7","open","failing","approved",`+queryExpected(s, "status.json", ".worktrees[0].pr.fetched_at")+`]`)
}
