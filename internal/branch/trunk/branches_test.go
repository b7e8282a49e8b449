package trunk_test

import (
	"testing"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/dev/repotest"
)

func list(t *testing.T, repo *repotest.Repo) *trunk.Branches {
	t.Helper()
	branches, err := trunk.List(t.Context(), repo.Open(""))
	repotest.Must(t, err)
	return branches
}

func TestNewWorkStartsFromTrunkOrItsUpstreamWhicheverIsAhead(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	for _, step := range []struct{ script, want string }{
		{"true", "main"},
		{`git update-ref refs/remotes/origin/main $(git commit-tree -p HEAD -m Theirs 'HEAD^{tree}')`, "origin/main"},
		{"git commit -q --allow-empty -m Ours", "main"},
	} {
		repo.Run(step.script)
		if start, err := list(t, repo).Start(t.Context()); start.Name != step.want {
			t.Errorf("after %s: got %v, %v; want %s", step.script, start, err, step.want)
		}
	}
}

func TestDefaultConfiguredAndAliasBranchesAreProtected(t *testing.T) {
	t.Parallel()
	repo := repotest.New(t)
	repo.Run("git branch topic; git symbolic-ref refs/heads/alias refs/heads/topic")
	branches := list(t, repo)
	for name, want := range map[string]bool{"main": true, "master": true, "release/1/x": true, "alias": true, "topic": false} {
		if branches.Protected(name) != want {
			t.Errorf("%s: want protected %t", name, want)
		}
	}
}
