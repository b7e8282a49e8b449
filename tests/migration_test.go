//go:build unix

package tests

import (
	"os"
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/lease"
)

// migrationChecks has the fixtures in which the migration has something to convert, each with the check of what it holds.
var migrationChecks = map[string]func(*sandbox){
	"3abb843/rescue-thinned": checkFirstReleasesRescueComesBack,
	"3abb843/remove-taken":   checkFirstReleasesRescueComesBack,
	"3abb843/merge-advance":  checkFirstReleasesMergeIsFinished,

	"179e824/lfs":                 checkLFSContentComesBack,
	"179e824/checkpoints":         checkCheckpointsComeBack,
	"179e824/killed-undo":         checkKilledUndoIsFinished,
	"179e824/worktrees":           checkWorktreesKeepTheirClaimsAndScope,
	"179e824/trust":               checkTrustHoldsAndOwedSetUpRuns,
	"179e824/tasks-dead-run":      checkDeadRunCommitsOnlyTheAgentsWork,
	"179e824/killed-restore":      checkKilledRestoreIsFinished,
	"179e824/killed-merge-moving": checkKilledMoveOfTrunkIsFinished,
}

func checkFirstReleasesRescueComesBack(s *sandbox) {
	s.run("aw status")
	s.expect("git for-each-ref refs/activework", "")
	s.run("git reflog expire --expire=now --all; git gc -q --prune=now; aw restore w")
	expectSameCheckout(s, "w")
}

func checkFirstReleasesMergeIsFinished(s *sandbox) {
	s.run("aw status")
	s.expect("git rev-parse main", s.run("git rev-parse w"))
	s.expect("test ! -e README; cat a.txt z.txt src/app.txt", "a.txt of w\nz.txt of w\napp\nlocal")
	s.expect("git status --porcelain", " M src/app.txt")
	expectHealthy(s, "w")
}

// expectMigrated checks that older builds are stopped, and that nothing of format 1 is left.
func expectMigrated(s *sandbox) {
	s.t.Helper()
	expectQuery(s, "cat .git/activework/state.json", ".version", "2")
	s.expect(`find .git -name migrating -o -name secured.json -o -name thinned-lfs.json -o -name 'activework-scope*' \
		-o -name '*.delta' -o -name activework-checkpoints -o -name activework-setup.json -o -name activework-setup-owed`, "")
}

func TestMigrationSurvivesAKillAtEveryStep(t *testing.T) {
	t.Parallel()
	for name, check := range migrationChecks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			atEveryStep(t, func(t *testing.T, step int) bool {
				s := loadFixture(t, name)
				if !s.killAtStep(t, step, "status") {
					return false
				}
				check(s)
				expectMigrated(s)
				return true
			})
		})
	}
}

func TestTwoCommandsMigrateAtOnce(t *testing.T) {
	t.Parallel()
	for name, check := range migrationChecks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := loadFixture(t, name)
			// The second starts while the first is in the middle of its migration.
			s.run(`TEST_AT='convert the tasks:{ aw status; echo $? > ../code.tmp; mv ../code.tmp ../code; } >../log 2>&1 &' aw status`)
			s.expect("until [ -e ../code ]; do sleep 0.01; done; cat ../code", "0")
			expectMigrated(s)
			check(s)
		})
	}
}

func TestMigrationWaitsForAnOlderBuildsWork(t *testing.T) {
	t.Parallel()
	for fixture, lockFiles := range map[string]string{"179e824/tasks-dead-run": "tasks", "179e824/killed-create": "journal"} {
		t.Run(fixture, func(t *testing.T) {
			t.Parallel()
			s := loadFixture(t, fixture)
			running := holdLease(t, s.run("ls $PWD/.git/activework/"+lockFiles+"/*.lock | head -1"))
			if refusal := s.exits(3, "aw status"); !strings.Contains(refusal.stderr, "An older activework is") {
				t.Fatal(refusal)
			}
			expectQuery(s, "cat .git/activework/state.json", ".version", "1")

			running.Release()
			s.run("aw status")
			expectMigrated(s)
		})
	}
}

func holdLease(t *testing.T, path string) *lease.Lease {
	t.Helper()
	held, err := lease.Try(path)
	if held == nil {
		t.Fatalf("cannot take %s: %v", path, err)
	}
	t.Cleanup(held.Release)
	return held
}

func TestMigrationLetsTheBlobsOfOldCheckpointsGo(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "179e824/checkpoints")
	const hasNote = `git cat-file -e $(echo note in main | git hash-object --stdin)`
	s.run(hasNote + "; aw status; " + pruneScript + "; not " + hasNote)
	s.expect("aw undo >&2; cat note.txt", "note in main")
}

func TestMigrationLeavesAnotherUsersCheckpointsForThatUser(t *testing.T) {
	t.Parallel()
	if os.Getuid() != 0 {
		t.Skip("only root can give files to another user")
	}
	s := loadFixture(t, "179e824/checkpoints")
	s.run("chown 54321 .git/activework/checkpoints/main/*.json; aw status; " + pruneScript)
	expectQuery(s, "aw undo --list --json", ".checkpoints", "[]")
	s.expect("chown 0 .git/activework/checkpoints/main/*.json; aw undo >&2; cat note.txt", "note in main")
	expectMigrated(s)
}
