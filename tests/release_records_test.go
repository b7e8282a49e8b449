//go:build unix

package tests

import "testing"

func TestReleasedRecordsSayWhatCleanupMayTake(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/managed")
	expectSameAnswer(s, "aw status --json", "status.json")

	expectQuery(s, "aw cleanup --json", "[.deleted_branches, [.kept[] | .branch, .reason]]", `[["fix/free","ours","squashed"],["unlanded","unlanded"]]`)
	s.expect(listBranchesScript, "by-hand\nmain\ntheirs\nunlanded")
	expectHealthy(s, "by-hand")
	expectQuery(s, "aw worktree unlanded --json", ".base", `"main"`)
}

func TestReleasedRecordOfOverlappingClaimsStopsAGuess(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/overlapped")
	expectExitCode(s, "aw worktree-remove", 2)
	expectHealthy(s, "w")
}

func TestReleasedRecordOfTheLastOwnerLetsOnlyThemOmitTheName(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/last-owner")
	expectExitCode(s, "AW_OWNER=bob aw worktree-remove", 2)
	s.run("aw worktree-remove")
	expectHealthy(s)
}

func TestReleasedNoteLeadsFromAWorktreeToTheMainCheckout(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/separate-git-dir")
	expectQuery(s, "cd worktrees/w; aw cd --json", ".path", `"`+s.repo+`"`)
}

func TestReleasedTrustStillAllowsExactlyItsCommands(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/trust")
	s.run("aw worktree w; aw release-and-cleanup w --validate")
	s.run("touch ../a.md; aw work ../a.md")
	// The worktree is set up and removed, and in between so is the temporary one that verify runs in.
	s.expect(`cat "$HOME/ran"`, "post_create\npost_create\nverify\npre_remove\npre_remove\nagent")

	s.run("echo 'agent: echo changed' > .activework.yaml; touch ../b.md")
	expectQuery(s, "aw work ../b.md --json || true", ".error.code", `"untrusted"`)
}
