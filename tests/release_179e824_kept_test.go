//go:build unix

package tests

import (
	"testing"
	"time"
)

// pruneScript makes git delete every object that nothing keeps. Unlike
// collectGarbageScript, it leaves the reflogs alone.
const pruneScript = "git prune --expire=now"

// usualUmask starts a script whose fresh checkouts must get the modes that they had in the recipe.
const usualUmask = "umask 022\n"

func checkCheckpointsComeBack(s *sandbox) {
	expectSameValues(s, "aw undo w --list --json", "checkpoints.json", "[.checkpoints[] | .at, .cause, .head]")
	s.run(pruneScript)

	s.run("aw undo w")
	expectCheckout(s, "w", "paused")
	s.expect("git -C worktrees/w show -s --format=%s HEAD MERGE_HEAD", "Ours\nTheirs")

	s.run("aw undo w --to " + queryExpected(s, "checkpoints.json", ".checkpoints[1].id"))
	expectCheckout(s, "w", "with-message")

	s.expect("aw undo >&2; cat README note.txt", "hello\nedited in main\nnote in main")
}

func TestReleasedCheckpointWithAMessageIsNotThinnedOut(t *testing.T) {
	t.Parallel()
	s := loadAgedFixture(t, "179e824/checkpoints", 29*24*time.Hour)
	s.run("aw cleanup\n" + settleScript)
	expectSameValues(s, "aw undo w --list --json", "checkpoints.json", "[.checkpoints[].cause]")
}

func checkCheckpointsOutlastTheirFolders(s *sandbox) {
	s.run(usualUmask + "aw restore deleted")
	expectSameCheckout(s, "deleted")
	s.run(pruneScript)

	s.run(usualUmask + "aw restore by-git")
	expectSameCheckout(s, "by-git")

	// It was clean when it was removed, so it comes back clean, with its checkpoints.
	s.expect(usualUmask+"aw restore by-aw >&2; git -C worktrees/by-aw status --porcelain", "")
	s.run("aw undo by-aw")
	expectSameCheckout(s, "by-aw")
}

func checkUndoGoesOnFromWhereItWas(s *sandbox) {
	s.expect("aw undo w >&2; cat worktrees/w/draft.txt", "first")
	beforeAnyUndo := queryExpected(s, "first-undo.json", ".saved")
	s.expect("aw undo w --to "+beforeAnyUndo+" >&2; cat worktrees/w/draft.txt", "fourth")
}

func checkHistoryBringsBackEveryCommit(s *sandbox) {
	expectSameValues(s, "aw restore --history --json", "history.json", "[.history[] | .name, .kind, .branch, .tip, .removed_at]")
	s.run(pruneScript)

	s.run(usualUmask + "aw restore " + queryExpected(s, "history.json", ".history[0].id"))
	expectSameCheckout(s, "w")
	expectMention(s, "git reflog --format='%H %gs' w", readExpected(s, "branch-reflog"))
	s.expect("git -C worktrees/w reflog --format='%H %s' | sort -u", readExpected(s, "head-commits"))
	s.expect(`cd worktrees/w
		git show "$(git log -g -1 --format=%H --grep=draft w):draft.txt"
		git show "$(git log -g -1 --format=%H --grep=experiment HEAD):experiment.txt"`, "draft.txt of w\nexperiment.txt of w")
}

func checkLFSContentComesBack(s *sandbox) {
	s.run("aw restore rescued; aw undo w")
	s.expect("cat worktrees/rescued/committed.big worktrees/w/staged.big", "committed.big of rescued\nstaged content")
	// Git-lfs has the content again too, so a checkout or a push would find it.
	s.expect("git show rescued:committed.big | git lfs smudge; git -C worktrees/w show :staged.big | git lfs smudge",
		"committed.big of rescued\nstaged content")
}

func checkRescuesComeBack(s *sandbox) {
	expectSameValues(s, "aw restore --json", "rescues.json", "[.rescues[] | .name, .kind, .branch, .rescued_at, .saved]")
	s.run("git reflog expire --expire=now --all; " + pruneScript)

	s.run("aw restore thinned; aw restore child")
	s.run("aw restore " + queryExpected(s, "rescues.json", `.rescues[] | select(.name == "whole") | .id`))
	expectSameCheckout(s, "thinned")
	expectSameCheckout(s, "whole")
	s.expect("git rev-parse child; git show child:child.txt", readExpected(s, "tip")+"\nchild.txt of child")

	s.run("[ -d worktrees/child ] || git worktree add -q worktrees/child child")
	expectQuery(s, "aw status --json", `.worktrees[] | select(.name == "child") | .parent`, `"parent"`)
}

func checkRescuedSubmoduleKeepsItsWork(s *sandbox) {
	s.run("aw restore w")
	expectSameCheckout(s, "w")
	expectCheckout(s, "w/library", "library")
}

func checkLateFilesAreRescued(s *sandbox) {
	expectMention(s, "aw cleanup", "unreported.txt")
	expectHealthy(s)
	s.run("aw restore unreported; aw restore husk; aw restore trash")
	s.expect("cd worktrees; cat unreported/unreported.txt husk/src/late.txt trash/late.txt", "late in unreported\nlate in husk\nlate in trash")
}
