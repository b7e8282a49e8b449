//go:build unix

package tests

func checkWorktreesKeepTheirClaimsAndScope(s *sandbox) {
	expectSameValues(s, "aw status --json", "status.json",
		"[(.worktrees[] | .name, .path, .branch, .managed, .port), (.claims[] | .cc_id, .owner, .task, .plan, .feature, .files, .claimed_at)]")
	expectQuery(s, "aw claim fix/released --json", ".claim | [.task, .plan, .feature, .files]", `["Fix the form",30,"login",["src/**","README"]]`)

	// Only the branch that aw made, and that has landed, may go.
	expectQuery(s, "aw cleanup --json", "[.removed_worktrees, .deleted_branches]", `[[],["squashed"]]`)
	s.expect(listBranchesScript+"; git status --porcelain", "by-hand\nclaimed\nfix/released\nmain\nunlanded")
	// No command shows the release history, which people read in a file.
	s.run("grep -rq 'cc_id: unlanded' .git")
}

func checkDamagedFileStaysSetAside(s *sandbox) {
	expectClaims(s, `["w"]`)
	s.expect("grep -rh 'written by hand' .git", "claims: [written by hand")
}

func checkTrustHoldsAndOwedSetUpRuns(s *sandbox) {
	s.run("aw worktree w; aw release-and-cleanup w --validate")
	s.run("touch ../a.md; aw work ../a.md")
	const inTheCopyToValidate = "prepare\npost_create\nverify\npre_remove\n"
	s.expect(`cat "$HOME/ran"`, "prepare\npost_create\n"+inTheCopyToValidate+"pre_remove\nagent")

	s.run("echo 'agent: echo changed' > .activework.yaml; touch ../b.md")
	expectQuery(s, "aw work ../b.md --json || true", ".error.code", `"untrusted"`)
}

func checkBareRepositoryKeepsEverything(s *sandbox) {
	expectClaims(s, `["w"]`)
	s.run("aw undo w; aw restore rescued")
	s.expect("cat ../checkouts/w/notes.txt ../checkouts/rescued/notes.txt", "notes of w\nnotes of rescued")
	s.expect(`aw worktree new >&2; cat "$HOME/ran"`, "new")
}

func checkReadySpareIsUsedAndTouchedOneKept(s *sandbox) {
	s.run(usualUmask + `echo 'this build' > "$HOME/prepared-by"; aw worktree w`)
	s.expect("cd worktrees/w; git status --porcelain; cat README node_modules/prepared-by", "hello\nthe release")

	expectMention(s, "aw cleanup --purge", "idea.txt")
	s.expect("find .. -name idea.txt -exec cat {} +", "an idea")
}

func checkDoctorSaysWhyNoSpareWasMade(s *sandbox) {
	expectQuery(s, "aw doctor --json || true", `[.problems[], .notes[] | select(.code == "spare_failed") | .message | contains("7")]`, "[true]")
}
