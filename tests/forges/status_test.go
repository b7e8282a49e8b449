//go:build clients && unix

package forges

import (
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
)

func TestStatusAsksOnceAndOnlyWhenItFetches(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		_, api := p.propose("api")
		_, docs := p.propose("docs")
		api.review = forge.Approved
		docs.checks = forge.Failing
		p.renamed = true

		p.requests = 0
		fetched := p.status("api", "--fetch")
		remembered := p.status("docs")
		repotest.Equal(t, "requests", p.requests, 1)
		repotest.Equal(t, "api", fetched.Pull.String(), "#1 open, checks passing, review approved")
		repotest.Equal(t, "docs", remembered.Pull.String(), "#2 open, checks failing")
		repotest.Equal(t, "next for docs", remembered.Next, "fix its checks")
	})
}

func TestNextIsTrueOfTheForge(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		ready := *opened
		for _, test := range []struct {
			change func()
			next   string
		}{
			{func() {}, "aw finish api"},
			{func() { opened.checks = forge.Pending }, "aw finish api --wait=30m"},
			{func() { opened.review = forge.ChangesRequested }, "answer its review"},
			{func() { opened.review = forge.ReviewRequired }, ""},
			{func() { opened.conflicts = true }, "it cannot be merged as it is: aw sync api"},
			{func() { opened.state = forge.Closed }, "open a pull request with aw pr api"},
			{func() { opened.checks = forge.Failing }, "fix its checks"},
		} {
			*opened = ready
			test.change()
			repotest.Equal(t, "next", p.status("api", "--fetch").Next, test.next)
		}

		p.commit(dir, "fix.txt", "A fix")
		repotest.Equal(t, "next after a commit", p.status("api").Next, "push it with aw pr api")
		p.git(dir, "push", "-q")
		repotest.Contains(t, p.status("api").Next, "aw status --fetch")
	})
}
