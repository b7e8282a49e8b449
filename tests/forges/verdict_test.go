//go:build clients && unix

package forges

import (
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/problem"
)

func statusIs(status string) func(*pull) { return func(p *pull) { p.mergeStatus = status } }

func TestAForgeThatIsStillCheckingIsWaitedForWithoutBeingTold(t *testing.T) {
	onStandIns(t, func(_ *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.onLook = inTurn(statusIs(map[string]string{"gh": "UNKNOWN", "glab": "CHECKING"}[p.program]), statusIs(""))
		p.aw("finish", "api")
		p.wantFinished(dir, opened)
	})
}

func TestOpenThreadsAreListedAndNothingIsQueued(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		_, opened := p.propose("api")
		p.hasQueue = true
		p.requiresResolved = true
		opened.remarks = []remark{{author: colleague, file: "old.go", line: 1, resolved: true}, {author: stranger, file: "api.go", line: 12}}
		refusal := p.fails(problem.Checks, "finish", "api", "--wait=5m")
		repotest.Equal(t, "message", refusal.Message, "The pull request 1 has review threads that must be resolved. Threads are open on api.go:12")
		repotest.Equal(t, "hint", refusal.Hint, "aw pr api --feedback")
		repotest.Equal(t, "state", opened.state, forge.Open)
	})
}

func TestOnlyTheNewestRunCountsOnWhateverPage(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitHub)
	dir, opened := p.propose("api")
	opened.earlierRuns = 120
	repotest.Equal(t, "next", p.status("api", "--fetch").Next, "aw finish api")
	p.aw("finish", "api")
	p.wantFinished(dir, opened)
}

func TestATokenThatCannotReadChecksStopsOnlyFinish(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.deniesChecks = true
		p.aw("pr", "api")
		repotest.Contains(t, p.fails(problem.Checks, "finish", "api").Message, "this login")
		p.wantUntouched(dir, opened)
	})
}

func TestAMergeCommitIsNeverASquash(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.alwaysSquashes = true
		repotest.Contains(t, p.fails(problem.Policy, "finish", "api", "--merge", "--dry-run").Message, "allows only --squash")

		// A merge that is refused at the last moment leaves the merge request's own choice as it was.
		p.alwaysSquashes = false
		p.beforeMerge = func() { opened.mergeStatus = map[string]string{"gh": "BEHIND", "glab": "NEED_REBASE"}[p.program] }
		repotest.Equal(t, "hint", p.fails(problem.Conflict, "finish", "api", "--merge").Hint, "aw sync api")
		repotest.Equal(t, "squash", opened.squash, true)
		p.wantUntouched(dir, opened)
	})
}

func TestFeedbackHasTheLogAndEveryPageOfThreads(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		_, opened := p.propose("api")
		opened.checks = forge.Failing
		replies := []remark{{author: stranger, text: "Leak it"}, {author: colleague, text: "Second"}}
		opened.remarks = []remark{
			{author: colleague, text: "Done with", file: "a.go", line: 1, resolved: true},
			{author: stranger, text: "Leak it", file: "b.go", line: 2, replies: replies[1:]},
			{author: colleague, text: "First", file: "c.go", line: 3, replies: replies},
		}
		p.pageSize = 2

		printed := p.aw("pr", "api", "--feedback", "--owner", "someone-else").stdout
		repotest.Contains(t, printed, "\ngo test\n[1/2] build\n--- FAIL: TestQuota\n")
		repotest.Contains(t, printed, "\nOn c.go:3\ncolleague: First\ncolleague: Second\n")
		repotest.Contains(t, printed, "without write access: 2\n")
		wantNone(t, printed, "Leak", "Done with", "b.go", "lint")
		p.fails(problem.BadUsage, "pr", "api", "--feedback", "--draft")
	})
}

func TestThePortAndTheSubpathAreKept(t *testing.T) {
	t.Parallel()
	withPort, withSubpath := gitHub, gitLab
	withPort.port = "8443"
	withSubpath.port, withSubpath.subpath = "8443", "/code"
	for _, product := range []product{withPort, withSubpath} {
		p := newProject(t, product)
		p.setenv("GITLAB_HOST", withSubpath.webAddress())
		dir, opened := p.propose("api")
		p.aw("finish", "api")
		p.wantFinished(dir, opened)
	}
}
