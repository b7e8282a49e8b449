//go:build clients && unix

package gitea

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/doctor"
)

func TestAReadOnlyUserSeesClaimsAndIsToldWhyTheyCannotClaim(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	repotest.Must(t, gitea.Ask(http.MethodPut, "repos/"+p.name+"/collaborators/"+reader, `{"permission": "read"}`))
	p.clone("first").aw("claim", "plan-7")
	c := p.clone("second")
	c.logIn(reader, password)

	seen := c.onlyClaim("--fetch")
	repotest.Equal(t, "claim", seen.ID, "plan-7")
	repotest.Equal(t, "its standing", seen.Sharing, view.Elsewhere)

	findings := decode[api.Diagnosis](t, c.exits(1, awPath, "doctor", "--json")).Problems
	if len(findings) != 1 || findings[0].Code != doctor.ReadOnly {
		t.Errorf("doctor found %+v, and not read_only alone", findings)
	}

	failure := decode[api.Failure](t, c.exits(1, awPath, "worktree", "login", "--json"))
	repotest.Equal(t, "code", failure.Error.Code, problem.ReadOnly)
	c.wantNoWork()
	p.wantClaims("plan-7 by first")
}

func TestABadLoginFailsWithoutAPromptAndOffersOffline(t *testing.T) {
	t.Parallel()
	cases := []struct {
		name  string
		spoil func(*clone)
		cause string
	}{
		{"missing", (*clone).logOut, "terminal prompts disabled"},
		{"wrong", func(c *clone) { c.logIn(writer, "wrong-password") }, "Authentication failed"},
	}
	for _, login := range cases {
		t.Run(login.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			fresh, used := p.clone("fresh"), p.clone("used")
			used.aw("status", "--fetch") // With a copy of the claims, it pushes before it fetches.

			for _, c := range []*clone{fresh, used} {
				dialog := filepath.Join(c.home, "dialog")
				c.write(dialog, "#!/bin/sh\ntouch \"$0-opened\"")
				c.git("config", "core.askPass", dialog)
				login.spoil(c)

				failed := c.exits(1, awPath, "worktree", "login")

				repotest.Contains(t, failed.stderr, login.cause)
				repotest.Contains(t, failed.stderr, "aw worktree login --offline")
				if _, err := os.Stat(dialog + "-opened"); err == nil {
					t.Errorf("%s was asked for a password", c.name)
				}
				c.wantNoWork()

				c.worktree("login", "--offline")
				repotest.Equal(t, "standing", c.onlyClaim().Sharing, view.Unshared)
			}
		})
	}
}
