//go:build unix

package tests

import (
	"strings"
	"testing"
	"time"
)

func TestReleasedRescueRestoresTheSameFilesIndexAndHEAD(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, fixture, meanwhile string }{
		{"thinned", "rescue-thinned", ""},
		{"thinned, after git gc", "rescue-thinned", collectGarbageScript},
		{"not thinned", "rescue-unthinned", ""},
		{"thinned by this build, after git gc", "rescue-unthinned", "aw cleanup\n" + settleScript + "\n" + collectGarbageScript},
		{"with files from its husk, after git gc", "rescue-files", collectGarbageScript},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := loadFixture(t, "3abb843/"+c.fixture)
			s.run(c.meanwhile)
			expectSameAnswer(s, "aw restore --json", "rescues.json")

			s.run("aw restore w")
			expectSameCheckout(s, "w")
			expectQuery(s, "aw status --json", "[.worktrees[] | .managed, .claim]", "[true,null]")
			expectRescues(s, "[]")
			expectHealthy(s, "w")
		})
	}
}

func TestReleasedRescueIsRestoredByItsIDUnderAnotherName(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/rescue-thinned")
	id := s.query("cat ../expected/rescues.json", ".rescues[0].id")
	s.run("aw restore " + id + " --as other")
	s.run("sed 's/^# branch.head w$/# branch.head other/' ../expected/w > ../expected/other")
	expectSameCheckout(s, "other")
}

func TestReleasedRescueOfAPausedMergeCanBeContinued(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/rescue-paused")
	s.run(collectGarbageScript)
	expectSameAnswer(s, "aw restore --json", "rescues.json")

	s.run("aw restore w")
	expectSameCheckout(s, "w")
	s.expect("cd worktrees/w; git commit -qam Merge; git show -s --format=%s HEAD^1 HEAD^2", "Ours\nTheirs")
	expectHealthy(s, "w")
}

func TestReleasedBranchRescueRestoresItsTipAndUpstream(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/rescue-branch")
	s.run(collectGarbageScript)
	expectSameAnswer(s, "aw restore --json", "rescues.json")

	s.run("aw restore saved")
	s.run("git rev-parse saved | diff ../expected/tip -")
	s.expect("git show saved:feature.txt", "feature.txt of saved")
	s.expect("git config branch.saved.remote; git config branch.saved.merge", "origin\nrefs/heads/saved")
	// It is managed again, so cleanup takes it once it has landed.
	expectQuery(s, "git merge -q saved; aw cleanup --json", ".deleted_branches", `["saved"]`)
	expectHealthy(s)
}

func TestReleasedRescueLastsThirtyDays(t *testing.T) {
	t.Parallel()
	const day = 24 * time.Hour

	young := loadAgedFixture(t, "3abb843/rescue-thinned", 29*day)
	young.run("aw cleanup")
	expectRescues(young, `["w"]`)

	old := loadAgedFixture(t, "3abb843/rescue-thinned", 31*day)
	commit := old.run(`awk '/branch.oid/ { print $3 }' ../expected/w`)
	old.run("aw cleanup")
	expectRescues(old, "[]")
	expectHealthy(old)
	expectNoFileNamed(old, ".env")
	old.run(collectGarbageScript)
	expectExitCode(old, "git cat-file -e "+commit, 1)
}

func TestReleasedUnreportedRescueIsReportedOnce(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/rescue-unreported")
	if output := s.run("aw claim first 2>&1"); !strings.Contains(output, "late.txt") {
		t.Errorf("the rescue was not reported:\n%s", output)
	}
	if output := s.run("aw claim second 2>&1"); strings.Contains(output, "late.txt") {
		t.Errorf("the rescue was reported again:\n%s", output)
	}
	s.expect("aw restore w >&2; cat worktrees/w/late.txt worktrees/w/README", "late\nhello")
}

func TestReleasedHuskIsClearedAndItsFileRescued(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/husk")
	// While a process stands in it, it stays, and keeps git from reaching the main checkout.
	expectExitCode(s, "cd worktrees/w/src; git status", 128)
	s.run("cd worktrees/w/src; aw cleanup; test -f late.txt")

	expectQuery(s, "aw cleanup --json", "[.cleared_husks, [.rescued[].name]]", `[["`+s.repo+`/worktrees/w"],["w"]]`)
	expectHealthy(s)
	s.expect("aw restore w >&2; cat worktrees/w/src/late.txt", "late")
}

func TestReleasedTrashIsDeleted(t *testing.T) {
	t.Parallel()
	for _, fixture := range []string{"trash", "trash-spent"} {
		t.Run(fixture, func(t *testing.T) {
			t.Parallel()
			s := loadFixture(t, "3abb843/"+fixture)
			s.run(`test -n "$(find .. -name disposable.js)"`)
			s.run("aw cleanup")
			expectHealthy(s)
			expectNoFileNamed(s, "disposable.js")
			expectRescues(s, "[]")
		})
	}
}

func TestReleasedTrashWithALateFileBecomesARescue(t *testing.T) {
	t.Parallel()
	s := loadFixture(t, "3abb843/trash-late-file")
	s.run("aw cleanup")
	expectHealthy(s)
	s.expect("aw restore w >&2; cd worktrees/w; git status --porcelain; cat late.txt", "?? late.txt\nlate")
}

// expectNoFileNamed checks that a file is nowhere in the sandbox any more.
func expectNoFileNamed(s *sandbox, name string) {
	s.t.Helper()
	s.expect("find .. -name "+name, "")
}
