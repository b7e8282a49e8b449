package workspace_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

func TestEachOperationHasItsOwnIDAndThePresentConfiguration(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	first := repo.Open("ann")
	repo.Run("echo 'branch_prefix: me/' > .activework.yaml")
	second, err := first.Begin(t.Context())
	repotest.Must(t, err)
	if first.ID == second.ID || first.BeginAs("bob", repo.Log).ID == first.ID {
		t.Error("two operations share an id")
	}
	if first.BranchFor("x") != "x" || second.BranchFor("x") != "me/x" || second.BranchFor("me/x") != "me/x" {
		t.Errorf("branches: %s, then %s", first.BranchFor("x"), second.BranchFor("x"))
	}
}

func TestASlashInANameDoesNotNestFolders(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	if got := repo.Open("").PathFor("fix/login"); got != filepath.Join(repo.Dir, "worktrees", "fix+login") {
		t.Errorf("got %s", got)
	}
}

func TestNamesThatGitOrAShellWouldMisreadAreRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"", "-f", "a b", "$(x)", "../x", "a//b", "x.lock", "HEAD", "refs/heads/x", strings.Repeat("x", 201)} {
		if err := workspace.CheckName(name); !problem.Is(err, problem.InvalidName) {
			t.Errorf("%q: %v", name, err)
		}
	}
	for _, name := range []string{"plan-29", "fix/login", "café"} {
		repotest.Must(t, workspace.CheckName(name))
	}
}
