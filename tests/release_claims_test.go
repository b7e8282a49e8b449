//go:build unix

package tests

import "testing"

func TestReleasedClaimsKeepTheirFieldsAndStillGuard(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/claims")
	expectSameAnswer(s, "aw status --json", "status.json")
	expectExitCode(s, "aw worktree-remove w", 3)
	expectExitCode(s, "aw claim other --files docs/index.md", 3)
	// Bob lost this claim to ann, so being inside does not let him release it.
	expectExitCode(s, "cd worktrees/taken; AW_OWNER=bob aw release", 3)

	expectQuery(s, "aw cleanup --json", ".released", `["ended"]`)
	s.run("aw release w; git worktree remove worktrees/w")
	s.run("grep -q 'cc_id: released' active-work.yaml")
	s.expect("git status --porcelain", "")
	expectHealthy(s, "taken")
}

func TestReleasedClaimLocksRebuildALostClaimsFile(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/claims")
	const claimsOfWorktrees = "{claims: [.worktrees[].claim]}"
	fromFile := s.query("cat ../expected/status.json", claimsOfWorktrees)
	s.run("rm active-work.yaml")

	expectJSON(s, "the claims in the locks", s.query("aw status --json", claimsOfWorktrees), fromFile)
	expectExitCode(s, "aw worktree-remove w", 3)
	expectExitCode(s, "cd worktrees/taken; AW_OWNER=bob aw release", 3)
	s.run("aw doctor --fix; grep -q 'cc_id: w$' active-work.yaml")
	expectJSON(s, "the rebuilt claims", s.query("aw status --json", claimsOfWorktrees), fromFile)
}

func TestReleasedTrackedClaimsFileReturnsToItsCommittedCopy(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/claims-tracked")
	expectSameAnswer(s, "aw status --json", "status.json")
	s.expect("git status --porcelain", "")

	s.run("aw release w")
	s.expect("cat active-work.yaml; git ls-files -v active-work.yaml", "claims: []\nH active-work.yaml")
	s.expect("grep -o 'cc_id: .*' .git/activework/completed.yaml | sort", "cc_id: earlier\ncc_id: w")
}

func TestReleasedHandoverPassesClaimsToTheNextAgentSession(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/handover")
	s.run(`echo '{"hook_event_name": "SessionStart", "session_id": "two", "source": "clear", "cwd": "` + s.repo + `"}' | aw hook claude`)
	expectQuery(s, "aw status --json", "[.claims[].owner]", `["claude-two"]`)
}
