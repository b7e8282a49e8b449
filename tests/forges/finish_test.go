//go:build clients && unix

package forges

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/problem"
)

func TestFinishMergesWithNoChecksAtAll(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		opened.checks = forge.NoChecks
		p.aw("finish", "api", "--merge", "--wait=1s")
		repotest.Equal(t, "method", opened.method, forge.MergeCommit)
		p.wantFinished(dir, opened)
	})
}

func TestFinishRefusesWhatIsNotReady(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		ready := *opened
		for _, test := range []struct {
			change  func()
			code    problem.Code
			message string
		}{
			{func() { opened.checks = forge.Failing }, problem.Checks, "has checks that fail: unit"},
			{func() { opened.checks = forge.Pending }, problem.Checks, "has checks that are still running: unit"},
			{func() { opened.review = forge.ChangesRequested }, problem.Checks, "has a review that asks for changes"},
			{func() { opened.review = forge.ReviewRequired }, problem.Checks, "needs an approving review"},
			{func() { opened.conflicts = true }, problem.Conflict, "cannot be merged until it has taken in main"},
			{func() { opened.state = forge.Draft }, problem.InProgress, "is a draft"},
			{func() { opened.state = forge.Closed }, problem.Unlanded, "was closed without a merge"},
		} {
			test.change()
			repotest.Equal(t, "refusal", p.fails(test.code, "finish", "api").Message, "The pull request 1 "+test.message)
			*opened = ready
		}

		repotest.Must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o644))
		repotest.Contains(t, p.fails(problem.Dirty, "finish", "api").Message, "notes.txt")
		unpushed := p.commit(dir, "notes.txt", "Notes")
		repotest.Contains(t, p.fails(problem.Unlanded, "finish", "api").Message, unpushed[:7])
		p.wantUntouched(dir, opened)
	})
}

func TestFinishRefusesATaskWhoseNoteIsWaiting(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		spec := p.path("api.md")
		repotest.Must(t, os.WriteFile(spec, nil, 0o644))
		p.aw("work", spec, "--parallel", "--pr", "--agent=echo work > made")
		opened := p.newest()
		opened.checks = forge.Passing
		p.aw("send", "api", "Use the helper.")
		repotest.Contains(t, p.fails(problem.InProgress, "finish", "api").Message, "a note is waiting")
		repotest.Equal(t, "state", opened.state, forge.Open)

		p.aw("send", "api", "--drop")
		p.aw("finish", "api")
		repotest.Equal(t, "state", opened.state, forge.Merged)
	})
}

// inTurn returns an onLook that takes one step for each look.
func inTurn(steps ...func(*pull)) func(*pull) {
	return func(p *pull) {
		if len(steps) > 0 {
			steps[0](p)
			steps = steps[1:]
		}
	}
}

func checksAre(checks forge.Checks) func(*pull) { return func(p *pull) { p.checks = checks } }

func TestFinishWaitsForChecks(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.onLook = inTurn(checksAre(forge.Pending), checksAre(forge.Passing))
		p.beforeMerge = func() { repotest.Equal(t, "checks at the merge", opened.checks, forge.Passing) }
		p.aw("finish", "api", "--wait=5m")
		p.wantFinished(dir, opened)
	})
}

func TestFinishWaitsForChecksToAppear(t *testing.T) {
	onStandIns(t, func(_ *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.onLook = inTurn(checksAre(forge.NoChecks), checksAre(forge.NoChecks), checksAre(forge.Failing))
		p.fails(problem.Checks, "finish", "api", "--wait=5m")
		p.wantUntouched(dir, opened)
	})
}

func TestFinishWaitsForTheForgeToNoticeAPush(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		opened.lagging = true
		second := p.commit(dir, "more.txt", "More")
		p.aw("pr", "api")

		p.onLook = func(p *pull) { p.lagging = false }
		p.aw("finish", "api", "--wait=5m")
		repotest.Equal(t, "merged head", opened.head, second)
		p.wantFinished(dir, opened)
	})
}

func TestFinishGoesThroughTheMergeQueue(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.hasQueue = true
		repotest.Contains(t, p.fails(problem.InProgress, "finish", "api").Message, "is in the merge queue")
		p.wantUntouched(dir, opened)

		stay := func(*pull) {}
		p.onLook = inTurn(stay, func(p *pull) { p.state = forge.Open })
		repotest.Contains(t, p.fails(problem.Checks, "finish", "api", "--wait=5m").Message, "was taken out of the merge queue")
		p.wantUntouched(dir, opened)

		p.onLook = inTurn(stay, stay, p.merge)
		p.aw("finish", "api", "--wait=5m")
		p.wantFinished(dir, opened)
	})
}

func TestACommitPushedAfterTheChecksIsNotMerged(t *testing.T) {
	onStandIns(t, func(_ *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.beforeMerge = func() { p.colleaguePushes("api", upstream, "api", "late.txt") }
		p.fails(problem.Behind, "finish", "api")
		p.wantUntouched(dir, opened)
	})
}

func TestFinishOnlyCleansUpAfterSomeoneElsesMerge(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.colleaguePushes("api", upstream, "api", "polish.txt")
		p.followBranches()
		p.merge(opened)
		p.git(p.bare(upstream), "branch", "-D", "api")

		p.beforeMerge = func() { t.Error("a second merge was asked for") }
		repotest.Contains(t, p.aw("finish", "api").stdout, "was merged already")
		p.wantFinished(dir, opened)
	})
}

func TestARemoteBranchThatMovedAfterTheMergeStays(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.merge(opened)
		later := p.colleaguePushes("api", upstream, "api", "later.txt")
		repotest.Contains(t, p.aw("finish", "api").stderr, "origin/api stays")
		repotest.Equal(t, "remote branch", p.tip(upstream, "api"), later)
		p.wantGone(dir, "api")
	})
}

func TestFinishRetargetsEveryPageOfChildren(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		p.propose("api")
		for _, branch := range []string{"cli", "web"} {
			p.git(p.bare(upstream), "branch", branch, "api")
			p.colleagueOpens(upstream, branch, "api")
		}
		p.pageSize = 1
		p.aw("finish", "api")
		p.followBranches()
		for _, child := range p.pulls[1:] {
			repotest.Equal(t, "base of "+child.branch, child.base, "main")
			repotest.Equal(t, "state of "+child.branch, child.state, forge.Open)
		}
	})
}

func TestOnlyASquashFinishesABranchThatLeftItsParentOut(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		p.start("api")
		dir := p.start("ui", "--base", "api")
		p.aw("release-and-cleanup", "api", "--delete-branch", "--force")
		p.colleaguePushes("main", upstream, "main", "news.txt")
		p.aw("sync", "ui", "--merge")
		p.fails(problem.NotOurs, "pr", "ui") // Its history still has the parent's commit.
		p.aw("pr", "ui", "--allow", "ui")
		opened := p.newest()

		repotest.Equal(t, "hint", p.fails(problem.Conflict, "finish", "ui", "--merge").Hint, "aw finish ui --squash")
		p.wantUntouched(dir, opened)
		p.aw("finish", "ui", "--squash")
		p.wantFinished(dir, opened)
	})
}
