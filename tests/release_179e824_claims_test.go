//go:build unix

package tests

// publishedClaimsScript prints the ids of the active claims in the remote's ref.
const publishedClaimsScript = `published=$(git -C ../origin.git show refs/activework/claims:active-work.yaml)
echo "$published" | awk '/^[a-z]/ { list = $1 } list == "claims:" && /cc_id:/ { print $NF }' | sort`

func checkRunningAgentKeepsItsOwner(s *sandbox) {
	// The process of the test is the agent, and so the parent of each script.
	expectQuery(s, "unset AW_OWNER; CLAUDE_CODE_SESSION_ID=cleared-since aw claim more --json", ".claim.owner", `"claude-first"`)
	s.run(`CLAUDE_PID=$PPID agent-does cleared-since "$PWD/worktrees/w" edit README`)
	expectQuery(s, "aw status --json", "[.claims[] | .cc_id, .owner, .dead]",
		`["killed","claude-killed",true,"w","claude-first",false,"more","claude-first",false]`)
}

func checkSessionsKeepTheirRights(s *sandbox) {
	expectQuery(s, "unset AW_OWNER; CODEX_THREAD_ID=one CODEX_SESSION_ID=one aw claim more --json", ".claim.owner", `"codex-one"`)

	// Only the visit says whose claim the guest works under. It has been told of README already.
	s.run("aw check worktrees/users/README --owner claude-guest")
	s.expect(`agent-does guest "$PWD/worktrees/users" edit README`, "")

	s.run(`claude-sends next "$PWD" SessionStart source clear`)
	expectQuery(s, "aw status --json", "[.claims[] | {(.cc_id): .owner}] | add",
		`{"cleared":"claude-next","codex":"codex-one","more":"codex-one","other":"bob","users":"ann"}`)
}

func checkSharedClaimsAreKeptAndSent(s *sandbox) {
	expectSameValues(s, "aw status --json", "status.json", "[.shared.fetched_at, (.claims[] | .cc_id, .owner, .task, .plan, .feature, .files, .claimed_at, .sharing)]")
	s.expect(publishedClaimsScript, "ours\nreleased\ntheirs")

	expectQuery(s, "aw status --fetch --json", "[.claims[] | {(.cc_id): .sharing}] | add", `{"offline":"shared","ours":"shared","theirs":"elsewhere"}`)
	s.expect(publishedClaimsScript, "offline\nours\ntheirs")
}

func checkKilledSharedClaimCanBeRepeated(s *sandbox) {
	expectQuery(s, "aw claim w --json", ".claim.owner", `"ann"`)
	s.expect(publishedClaimsScript, "w")
}
