//go:build clients && unix

package gitea

import "testing"

func TestPRPushesAndPrintsTheLinkThatTheServerGave(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	c := p.clone("first")
	tip := c.worktree("search").commit("form.txt", "Done")

	proposed := c.aw("pr", "search")

	equal(t, "branch on the server", p.fetch("refs/heads/search"), tip)
	contains(t, proposed.stdout, p.address()+"/pulls/new/search\n")
}
