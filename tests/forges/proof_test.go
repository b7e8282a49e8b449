//go:build clients && unix

package forges

import (
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/sys/problem"
)

func TestTheForgesWordProvesWorkThatWasEditedAsItLanded(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		dir, opened := p.propose("api")
		p.colleaguePushes("main", upstream, "main", "api.txt")
		repotest.Equal(t, "landed by content", p.status("api", "--fetch").Landed, false)

		opened.state = forge.Merged
		status := p.status("api", "--fetch")
		repotest.Equal(t, "proof", status.Proof, "merged as pull request 1")
		repotest.Equal(t, "next", status.Next, "aw finish api")

		p.commit(dir, "later.txt", "After the merge")
		repotest.Equal(t, "landed with a later commit", p.status("api").Landed, false)
		repotest.Contains(t, p.fails(problem.Unlanded, "finish", "api").Message, "1 commit that the pull request 1 lacks")

		p.git(dir, "reset", "-q", "--hard", "HEAD~")
		p.aw("finish", "api")
		p.wantGone(dir, "api")
	})
}

func TestAMergedNamesakeProvesNothing(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		p.addFork()
		p.colleaguePushes("main", upstream, "api", "old.txt")
		longAgo := p.colleagueOpens(upstream, "api", "main")
		longAgo.method = forge.MergeCommit
		p.merge(longAgo)
		p.git(p.bare(upstream), "branch", "-D", "api")

		// The fork's even has our very commit.
		dir := p.start("api", "--fetch")
		p.git(dir, "push", "-q", p.bare(fork), "api")
		p.colleagueOpens(fork, "api", "main").state = forge.Merged

		status := p.status("api", "--fetch")
		repotest.Equal(t, "landed", status.Landed, false)
		repotest.Equal(t, "pull request", status.Pull, nil)
		repotest.Contains(t, p.fails(problem.Unlanded, "finish", "api").Message, "has no pull request")

		p.aw("pr", "api")
		repotest.Equal(t, "number", p.newest().number, 3)
		p.wantUntouched(dir, p.newest())
	})
}
