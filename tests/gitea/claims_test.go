//go:build clients && unix

package gitea

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/view"
)

func TestAClaimOnTheDefaultRefHoldsUntilItIsReleased(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first, second := p.clone("first"), p.clone("second")

	first.aw("claim", "plan-7")
	p.wantClaims("plan-7 by first")
	first.aw("doctor")
	refused := second.exits(3, awPath, "claim", "plan-7")
	repotest.Contains(t, refused.stderr, "first on ")

	first.aw("release", "plan-7")
	p.wantClaims()
	second.aw("claim", "plan-7")
	p.wantClaims("plan-7 by second")
}

func TestATakeoverStandsAndItsLoserIsTold(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first, second := p.clone("first"), p.clone("second")
	first.worktree("login")

	second.worktree("login", "--force")

	told := first.aw("status", "--fetch")
	repotest.Contains(t, told.stderr, "has ended the claim login by force")
	p.wantClaims("login by second")
	repotest.Equal(t, "standing of the new claim", second.onlyClaim("--fetch").Sharing, view.Published)
}

func TestWorkIsHandedOverWithItsBranchTaskAndScope(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	first, second := p.clone("first"), p.clone("second")
	begun := first.worktree("login", "--task", "Fix the form", "--feature", "accounts", "--files", "ui/**")
	tip := begun.commit("form.txt", "Half done")
	begun.git("push", "-qu", "origin", "login")
	first.aw("release", "login")

	resumed := second.worktree("login")

	repotest.Equal(t, "branch", resumed.git("branch", "--show-current"), "login")
	repotest.Equal(t, "commit", resumed.git("rev-parse", "HEAD"), tip)
	claim := second.onlyClaim()
	repotest.Equal(t, "task", claim.Task, "Fix the form")
	repotest.Equal(t, "feature", claim.Feature, "accounts")
	repotest.Equal(t, "files", strings.Join(claim.Files, " "), "ui/**")
	p.wantClaims("login by second")
}
