//go:build clients && unix

package forges

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
)

func TestPrOpensOnceAndThenUpdates(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		dir := p.start("api", "--task", "Install libraries")
		repotest.Contains(t, p.aw("pr", "api", "--dry-run").stderr, "Would open a pull request into main")
		repotest.Equal(t, "pull requests after a dry run", len(p.pulls), 0)
		repotest.Equal(t, "remote branch after a dry run", p.tip(upstream, "api"), "")

		printed := p.aw("pr", "api", "--draft", "--body", "Why").stdout
		opened := p.newest()
		repotest.Equal(t, "output", printed, p.url(opened)+"\n")
		repotest.Equal(t, "title", opened.title, "Install libraries")
		repotest.Equal(t, "base", opened.base, "main")
		repotest.Equal(t, "state", opened.state, forge.Draft)

		second := p.commit(dir, "more.txt", "More")
		p.aw("pr", "api", "--title", "Better")
		repotest.Equal(t, "pull requests", len(p.pulls), 1)
		repotest.Equal(t, "head", opened.head, second)
		repotest.Equal(t, "new title", opened.title, "Better")
		repotest.Equal(t, "body", opened.body, "Why")
		repotest.Equal(t, "state after an update", opened.state, forge.Draft)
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
		repotest.Equal(t, "title", opened.title, title)
		repotest.Equal(t, "body", opened.body, "@-")
		repotest.Equal(t, "branch", opened.branch, branch)

		p.aw("finish", "odd")
		repotest.Equal(t, "state", opened.state, forge.Merged)
		repotest.Equal(t, "remote branches", p.git(p.bare(upstream), "branch", "--format=%(refname:short)"), "main")
	})
}

func TestALongTaskIsCutToATitle(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		_, opened := p.propose("api", "--task", strings.Repeat("é", 300))
		repotest.Equal(t, "title", opened.title, strings.Repeat("é", 240)+"…")
	})
}

func TestNoticesBeforeAnAnswerAreSkipped(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		p.setenv("NO_PROMPT", "1") // glab says on stdout that this is deprecated.
		_, opened := p.propose("api")
		repotest.Equal(t, "title", opened.title, "Write api.txt")
	})
}

func TestPrShowsWhyTheForgeRefused(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		p.start("api")
		failure := p.fails("forge", "pr", "api", "--title", strings.Repeat("x", 300))
		repotest.Contains(t, failure.Message, "the title is empty or too long")
	})
}

func TestAForkOpensAndFinishesItsPullRequest(t *testing.T) {
	onBothForges(t, func(t *testing.T, p *project) {
		p.addFork()
		p.git(p.clone, "config", "remote.pushDefault", "fork")
		dir, opened := p.propose("api")
		repotest.Equal(t, "source", opened.from, fork)
		repotest.Equal(t, "upstream's branch", p.tip(upstream, "api"), "")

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
		repotest.Equal(t, "output", p.aw("pr", "api").stdout, p.url(ours)+"\n")
	})
}
