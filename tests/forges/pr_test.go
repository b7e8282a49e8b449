//go:build clients && unix

package forges

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
)

func TestTitlesAndBranchNamesStayText(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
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
	onStandIns(t, func(t *testing.T, p *project) {
		_, opened := p.propose("api", "--task", strings.Repeat("é", 300))
		repotest.Equal(t, "title", opened.title, strings.Repeat("é", 240)+"…")
	})
}

func TestNoticesBeforeAnAnswerAreSkipped(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		p.setenv("NO_PROMPT", "1") // glab says on stdout that this is deprecated.
		_, opened := p.propose("api")
		repotest.Equal(t, "title", opened.title, "Write api.txt")
	})
}

func TestPrShowsWhyTheForgeRefused(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		p.start("api")
		failure := p.fails("forge", "pr", "api", "--title", strings.Repeat("x", 300))
		repotest.Contains(t, failure.Message, "the title is empty or too long")
	})
}

func TestAForkOpensAndFinishesItsPullRequest(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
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
	onStandIns(t, func(t *testing.T, p *project) {
		p.addFork()
		_, ours := p.propose("api")
		p.pageSize = 2
		p.colleaguePushes("main", fork, "api", "theirs.txt")
		for range 3 {
			p.colleagueOpens(fork, "api", "main").state = forge.Closed
		}
		for _, theirs := range p.pulls[1:] {
			theirs.state = forge.Open
		}
		repotest.Equal(t, "output", p.aw("pr", "api").stdout, p.url(ours)+"\n")
	})
}
