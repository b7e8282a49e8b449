//go:build clients && unix

package gitea

import (
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
)

func TestPRPushesAndPrintsTheLinkThatTheServerGave(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	c := p.clone("first")
	tip := c.worktree("search").commit("form.txt", "Done")

	proposed := c.aw("pr", "search")

	repotest.Equal(t, "branch on the server", p.fetch("refs/heads/search"), tip)
	repotest.Contains(t, proposed.stdout, p.address()+"/pulls/new/search\n")
}
