//go:build clients && unix

package forges

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/forge"
)

func TestPrOpensOnceAndThenUpdates(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		dir := p.start("api", "--task", "Install libraries")
		contains(t, p.aw("pr", "api", "--dry-run").stderr, "Would open a pull request into main")
		equal(t, "pull requests after a dry run", len(p.pulls), 0)
		equal(t, "remote branch after a dry run", p.tip(upstream, "api"), "")

		printed := p.aw("pr", "api", "--draft", "--body", "Why").stdout
		opened := p.newest()
		equal(t, "output", printed, p.url(opened)+"\n")
		equal(t, "title", opened.title, "Install libraries")
		equal(t, "base", opened.base, "main")
		equal(t, "state", opened.state, forge.Draft)

		second := p.commit(dir, "more.txt", "More")
		p.aw("pr", "api", "--title", "Better")
		equal(t, "pull requests", len(p.pulls), 1)
		equal(t, "head", opened.head, second)
		equal(t, "new title", opened.title, "Better")
		equal(t, "body", opened.body, "Why")
		equal(t, "state after an update", opened.state, forge.Draft)
	})
}

func TestTitlesAndBranchNamesStayText(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		const title = `@README --web $(touch x) "é" \ :branch {owner} <b>`
		const branch = `a"){x}$(id)&#%2F{repo}`
		dir := p.start("odd", "--task", title)
		p.git(dir, "branch", "-m", branch)

		p.aw("pr", "odd", "--body", "@-")
		opened := p.newest()
		equal(t, "title", opened.title, title)
		equal(t, "body", opened.body, "@-")
		equal(t, "branch", opened.branch, branch)

		p.aw("finish", "odd")
		equal(t, "state", opened.state, forge.Merged)
		equal(t, "remote branches", p.git(p.bare(upstream), "branch", "--format=%(refname:short)"), "main")
	})
}

func TestALongTaskIsCutToATitle(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		_, opened := p.propose("api", "--task", strings.Repeat("é", 300))
		equal(t, "title", opened.title, strings.Repeat("é", 240)+"…")
	})
}

func TestNoticesBeforeAnAnswerAreSkipped(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		p.setenv("NO_PROMPT", "1") // glab says on stdout that this is deprecated.
		_, opened := p.propose("api")
		equal(t, "title", opened.title, "Write api.txt")
	})
}

func TestPrShowsWhyTheForgeRefused(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		p.start("api")
		failure := p.fails("forge", "pr", "api", "--title", strings.Repeat("x", 300))
		contains(t, failure.Message, "the title is empty or too long")
	})
}

func TestAForkOpensAndFinishesItsPullRequest(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		p.addFork()
		p.git(p.clone, "config", "remote.pushDefault", "fork")
		dir, opened := p.propose("api")
		equal(t, "source", opened.from, fork)
		equal(t, "upstream's branch", p.tip(upstream, "api"), "")

		// A branch that git has pushed follows no remote.
		p.git(dir, "branch", "--unset-upstream")
		p.aw("finish", "api")
		p.wantFinished(dir, opened)
	})
}

func TestForksOfTheSameBranchNameDoNotHideOurPullRequest(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		p.addFork()
		_, ours := p.propose("api")
		p.pageSize = 2
		p.colleaguePushes("main", fork, "api", "theirs.txt")
		for range 3 {
			p.colleagueOpens(fork, "api", "main").state = forge.Closed
		}
		equal(t, "output", p.aw("pr", "api").stdout, p.url(ours)+"\n")
	})
}
