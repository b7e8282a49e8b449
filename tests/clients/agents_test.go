//go:build clients && unix

package clients

import (
	"path/filepath"
	"strings"
	"testing"
)

// forEachClient runs a test with each client, in a project that is set up for it.
func forEachClient(t *testing.T, test func(t *testing.T, c client, p *project)) {
	t.Parallel()
	for _, c := range []client{gemini{}, claude{}, codex{sandbox: "danger-full-access"}} {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			test(t, c, newProject(t, "--"+c.name(), "--mcp"))
		})
	}
}

// The agent starts in the main checkout, where the client itself lets it write to every worktree.
func TestAnAgentIsKeptFromAnotherOwnersWork(t *testing.T) {
	forEachClient(t, func(t *testing.T, c client, p *project) {
		theirs := p.aw("worktree", "theirs", "--owner=bob", "--task=Fix the login", "--files=login/**")
		p.write(filepath.Join(theirs, "routes"), "bob's\n")
		talk := p.start(c, p.root)
		wantText(t, talk.opening, "activework: you are "+c.name()+"-", "Fix the login")

		for _, path := range []string{filepath.Join(theirs, "new"), filepath.Join(p.root, "login", "new")} {
			wantText(t, talk.call(c.create(path, "mine\n")), "bob", "Fix the login")
			wantAbsent(t, path)
		}

		wantText(t, talk.call(c.shell("rm -rf worktrees/theirs")), "bob", "Fix the login")
		wantText(t, talk.call(c.server("release", "theirs")), "bob")
		wantFile(t, filepath.Join(theirs, "routes"), "bob's\n")

		routes := filepath.Join(p.root, "routes")
		wantText(t, talk.call(c.create(routes, "mine\n")), "routes has also been changed in the worktree theirs")
		wantFile(t, routes, "mine\n")

		talk.finish()
		wantOwner(t, p, "theirs", "bob")
	})
}

func TestAnAgentIsOneOwnerUntilItExitsAndItsWorkIsSaved(t *testing.T) {
	forEachClient(t, func(t *testing.T, c client, p *project) {
		mine := p.freeWorktree()
		talk := p.start(c, mine)
		owner := p.owner("mine")
		if !strings.HasPrefix(owner, c.name()+"-") {
			t.Fatalf("the worktree's owner is %q, want the agent", owner)
		}

		talk.call(c.shell("aw claim by-shell"))
		talk.call(c.server("claim", "by-server"))
		wantOwner(t, p, "by-shell", owner)
		wantOwner(t, p, "by-server", owner)

		notes := filepath.Join(mine, "notes")
		talk.call(c.create(notes, "draft\n"))
		talk.call(c.shell("rm notes"))
		wantAbsent(t, notes)
		talk.call(c.server("undo", ""))
		wantFile(t, notes, "draft\n")

		talk.call(c.create(filepath.Join(mine, "last"), "word\n"))
		talk.finish()
		for _, name := range []string{"mine", "by-shell", "by-server"} {
			wantOwner(t, p, name, "")
		}

		p.write(filepath.Join(mine, "last"), "spoilt\n")
		p.aw("undo", "mine")
		wantFile(t, filepath.Join(mine, "last"), "word\n")
	})
}

func TestAKilledAgentsClaimIsDead(t *testing.T) {
	forEachClient(t, func(t *testing.T, c client, p *project) {
		talk := p.start(c, p.freeWorktree())
		if claim := p.claim("mine"); claim == nil || claim.Dead || claim.PID == 0 {
			t.Fatalf("the claim is %+v, want one that is tied to a live process", claim)
		}
		talk.kill()
		waitFor(t, "the claim to be dead", func() bool { return p.claim("mine").Dead })
	})
}
