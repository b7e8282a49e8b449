//go:build clients && unix

package forges

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/dev/repotest"
)

func TestPrCarriesOnAfterAKill(t *testing.T) {
	onStandIns(t, func(t *testing.T, p *project) {
		var kills string
		for step := 1; !t.Failed(); step++ {
			name := fmt.Sprintf("work-%d", step)
			dir := p.start(name)
			killed := p.killedAt(strconv.Itoa(step), "pr", name)
			p.aw("pr", name)
			repotest.Equal(t, "pull requests", len(p.pulls), step)
			repotest.Equal(t, "head", p.newest().head, p.git(dir, "rev-parse", "HEAD"))
			if killed == "" {
				break
			}
			kills += killed
		}
		repotest.Contains(t, kills, "killed at: pushed")
	})
}

// The steps that differ between forges are among the scenarios, so one forge will do here.
func TestFinishCarriesOnAfterAKillAtAnyStep(t *testing.T) {
	t.Parallel()
	p := newProject(t, gitLab)
	var kills string
	for step := 1; !t.Failed(); step++ {
		name := fmt.Sprintf("work-%d", step)
		dir := p.start(name)
		p.git(dir, "push", "-q", "origin", name, name+":refs/heads/on-"+name)
		opened := p.colleagueOpens(upstream, name, "main")
		child := p.colleagueOpens(upstream, "on-"+name, name)

		killed := p.killedAt(strconv.Itoa(step), "finish", name)
		p.aw("finish", name)
		p.wantFinished(dir, opened)
		repotest.Equal(t, "merges", p.git(p.bare(upstream), "rev-list", "--count", "main"), strconv.Itoa(1+step))
		repotest.Equal(t, "the child's base", child.base, "main")
		repotest.Equal(t, "the child's state", child.state, forge.Open)
		child.state = forge.Closed // The stand-in need not follow it any more.
		if killed == "" {
			break
		}
		if t.Failed() {
			t.Log(killed)
		}
		kills += killed
	}
	for _, step := range []string{"checks passed", "merge requested", "children retargeted", "remote branch deleted"} {
		repotest.Contains(t, kills, "killed at: "+step)
	}
}
