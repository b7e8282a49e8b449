//go:build unix

package tests

import "testing"

// anyChangeScript changes something unrelated, which first finishes or undoes an interrupted step.
const anyChangeScript = "aw claim unrelated; aw release unrelated"

// loadInterruptedFixture loads a fixture whose last command was killed.
func loadInterruptedFixture(t *testing.T, name string) *sandbox {
	t.Helper()
	s := loadFixture(t, name)
	s.run("ls .git/activework/journal/*.json")
	return s
}

func TestReleasedInterruptedCreationIsUndone(t *testing.T) {
	t.Parallel()
	for _, fixture := range []string{"create-registered", "create-checked-out", "create-in-husk"} {
		t.Run(fixture, func(t *testing.T) {
			t.Parallel()
			s := loadInterruptedFixture(t, "3abb843/"+fixture)
			s.run(anyChangeScript)
			expectQuery(s, "aw status --json", "[.worktrees, .claims]", "[[],[]]")
			s.expect(listBranchesScript, "main")
			expectHealthy(s)
			expectRescues(s, "[]")

			s.expect("aw worktree w >&2; cd worktrees/w; git status --porcelain; cat src/app.txt", "app")
		})
	}
}

func TestReleasedInterruptedCreationStaysOnceSomeoneUsesIt(t *testing.T) {
	t.Parallel()
	s := loadInterruptedFixture(t, "3abb843/create-checked-out")
	s.run("echo begun > worktrees/w/notes.txt")
	s.run(anyChangeScript)
	expectClaims(s, `["w"]`)
	s.expect("git -C worktrees/w status --porcelain", "?? notes.txt")
	expectHealthy(s, "w")
}

func TestReleasedInterruptedMergeLosesItsScratchWorktree(t *testing.T) {
	t.Parallel()
	s := loadInterruptedFixture(t, "3abb843/merge-scratch")
	s.run(anyChangeScript)
	expectQuery(s, "aw status --json", "[.worktrees[] | .name, .landed]", `["w",false]`)
	expectHealthy(s, "w")
	expectRescues(s, "[]")

	s.expect("aw merge w --verify true >&2; cat feature.txt", "feature.txt of w")
}

func TestReleasedInterruptedAdvanceOfTrunkIsFinished(t *testing.T) {
	t.Parallel()
	s := loadInterruptedFixture(t, "3abb843/merge-advance")
	s.run(anyChangeScript)
	s.expect("git rev-parse main", s.run("git rev-parse w"))
	s.expect("test ! -e README; cat a.txt z.txt src/app.txt", "a.txt of w\nz.txt of w\napp\nlocal")
	s.expect("git status --porcelain", " M src/app.txt")
	expectHealthy(s, "w")
}

func TestReleasedRemovalIsUndoneBeforeThePointOfNoReturn(t *testing.T) {
	t.Parallel()
	for _, fixture := range []string{"remove-moved-aside", "remove-collected"} {
		t.Run(fixture, func(t *testing.T) {
			t.Parallel()
			s := loadInterruptedFixture(t, "3abb843/"+fixture)
			s.run(anyChangeScript)
			expectSameCheckout(s, "w")
			expectClaims(s, `["w"]`)
			expectRescues(s, "[]")
			expectHealthy(s, "w")
		})
	}
}

func TestReleasedRemovalIsFinishedAfterThePointOfNoReturn(t *testing.T) {
	t.Parallel()
	s := loadInterruptedFixture(t, "3abb843/remove-taken")
	s.run(anyChangeScript)
	expectClaims(s, "[]")
	s.expect(listBranchesScript, "main")
	expectHealthy(s)

	s.run(collectGarbageScript)
	s.run("aw restore w")
	expectSameCheckout(s, "w")
}

func TestReleasedInterruptedSweepFinishesOnlyWhatItHadTaken(t *testing.T) {
	t.Parallel()
	s := loadInterruptedFixture(t, "3abb843/remove-sweep")
	s.run(anyChangeScript)
	expectHealthy(s, "b")
	expectSameCheckout(s, "b")

	s.run("aw restore a")
	expectSameCheckout(s, "a")
}

func TestReleasedInterruptedRestoreIsFinished(t *testing.T) {
	t.Parallel()
	for _, fixture := range []string{"restore-recorded", "restore-shipped", "restore-registered"} {
		t.Run(fixture, func(t *testing.T) {
			t.Parallel()
			s := loadInterruptedFixture(t, "3abb843/"+fixture)
			s.run(collectGarbageScript)
			s.run(anyChangeScript)
			expectSameCheckout(s, "w")
			expectRescues(s, "[]")
			expectHealthy(s, "w")
		})
	}
}
