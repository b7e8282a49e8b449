//go:build clients && unix

package forges

import (
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/problem"
)

func TestFinishDoesNotLandWhatTheParentDropped(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitHub)
	apiDir := p.start("api")
	p.commit(apiDir, "secret.txt", "A secret")
	p.aw("pr", "api")
	uiDir, ui := p.propose("ui", "--base", "api")
	p.git(apiDir, "reset", "-q", "--hard", "HEAD~1")
	p.aw("pr", "api")
	p.aw("finish", "api", "--squash")

	refusal := p.fails(problem.NotOurs, "finish", "ui", "--squash")
	repotest.Contains(t, refusal.Message, "Write secret.txt")
	repotest.Equal(t, "hint", refusal.Hint, "aw sync ui --onto=origin/main")
	p.aw("sync", "ui", "--onto=origin/main")
	p.aw("pr", "ui")
	p.aw("finish", "ui", "--squash")
	p.wantFinished(uiDir, ui)
	wantNone(t, p.git(p.bare(upstream), "ls-tree", "--name-only", "main"), "secret.txt")
}

func TestFinishLandsAChildOfASquashedParentAsItIs(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitHub)
	p.propose("api")
	uiDir, ui := p.propose("ui", "--base", "api")
	p.aw("finish", "api", "--squash")
	p.aw("finish", "ui", "--squash")
	p.wantFinished(uiDir, ui)
}

func TestABranchFollowsItsPullRequestToAReleaseBranch(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitHub)
	p.colleaguePushes("main", upstream, "release/1", "release.txt")
	p.colleaguePushes("main", upstream, "main", "unreleased.txt")
	p.git(p.clone, "pull", "-q")
	_, fix := p.propose("fix")
	fix.base = "release/1"

	repotest.Contains(t, p.fails(problem.NotOurs, "finish", "fix").Message, "besides its own that origin/release/1 lacks")
	p.aw("sync", "fix")
	p.aw("pr", "fix")
	p.aw("finish", "fix")
	files := p.git(p.bare(upstream), "ls-tree", "--name-only", "release/1")
	repotest.Contains(t, files, "fix.txt")
	wantNone(t, files, "unreleased.txt")
}

func TestFinishDoesNotBringBackWhatWasTakenOffTrunk(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitHub)
	before := p.tip(upstream, "main")
	secret := p.colleaguePushes("main", upstream, "main", "secret.txt")
	p.git(p.clone, "pull", "-q")
	dir, opened := p.propose("api")
	p.git(p.bare(upstream), "update-ref", "refs/heads/main", before)

	repotest.Contains(t, p.fails(problem.NotOurs, "finish", "api").Message, "someone has taken 1 commit off origin/main")
	p.wantUntouched(dir, opened)
	p.aw("finish", "api", "--allow", secret)
	repotest.Equal(t, "state", opened.state, forge.Merged)
}

func TestWhatAColleagueDroppedBeforeMergingIsNotProposedAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitHub)
	dir := p.start("api")
	p.commit(dir, "secret.txt", "A secret")
	p.aw("pr", "api")
	p.git(p.bare(upstream), "update-ref", "refs/heads/api", "api~1")
	p.followBranches()
	p.merge(p.newest())
	p.git(p.bare(upstream), "branch", "-D", "api")

	repotest.Equal(t, "hint", p.fails(problem.Unlanded, "finish", "api").Hint, "aw release-and-cleanup api --delete-branch")
	repotest.Equal(t, "hint", p.fails(problem.Behind, "pr", "api").Hint, "aw sync api")
	p.try("sync", "api")
	repotest.Contains(t, p.fails(problem.NotOurs, "pr", "api").Message, "Write secret.txt")
}

func TestAnEarlierHeadsChecksAreASignOfCI(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitHub)
	dir, opened := p.propose("api")
	opened.checks = forge.Failing
	p.commit(dir, "fix.txt", "Fix")
	p.aw("pr", "api")
	opened.checks = forge.NoChecks
	repotest.Contains(t, p.fails(problem.Checks, "finish", "api").Message, "though an earlier push had some")
}
