package view_test

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// crossed has the folder "a" on the branch "b", the folder "b" on the branch
// "c", a branch "a" with no worktree, and a claim "c" on the folder "a".
const crossed = `git worktree add -q -b b worktrees/a; git worktree add -q -b c worktrees/b; git branch a
echo 'claims: [{cc_id: c, worktree_path: worktrees/a}]' > active-work.yaml`

func load(t *testing.T, script string) (*view.View, *trunk.Branches) {
	t.Helper()
	repo := repotest.New(t)
	repo.Run(script)
	w := repo.Open("")
	v, err := view.Load(t.Context(), w)
	repotest.Must(t, err)
	branches, err := trunk.List(t.Context(), w)
	repotest.Must(t, err)
	return v, branches
}

func TestTheNameOfAWorktreeLeadsBackToIt(t *testing.T) {
	t.Parallel()
	v, _ := load(t, crossed+"; git worktree add -q --detach worktrees/main")
	for _, tree := range v.AllTrees() {
		name := v.NameOf(tree)
		if target, err := v.Find(name, "path"); target.Tree != tree {
			t.Errorf("%s is called %q, which leads to %v (%v)", tree.Path, name, target.Tree, err)
		}
	}
}

func TestTheNameOfABranchLeadsBackToIt(t *testing.T) {
	t.Parallel()
	v, branches := load(t, crossed)
	for _, branch := range []string{"a", "b", "c"} {
		name := v.NameOfBranch(branch)
		target, err := v.Find(name, "merge")
		if got := v.BranchOf(target, branches); got != branch {
			t.Errorf("%s is called %q, which leads to %q (%v)", branch, name, got, err)
		}
	}
}

func TestANameOfTwoWorktreesIsAmbiguous(t *testing.T) {
	t.Parallel()
	v, _ := load(t, crossed)
	if _, err := v.Find("b", "path"); !problem.Is(err, problem.Ambiguous) {
		t.Errorf("got %v", err)
	}
}

func TestAWorktreeThatWasMovedIsBrokenAndNotMissing(t *testing.T) {
	t.Parallel()
	v, _ := load(t, "git worktree add -q worktrees/w; mv worktrees/w worktrees/elsewhere")
	if link, why := v.Link(v.Trees[0]); link != git.Broken || !strings.HasSuffix(why, "elsewhere") {
		t.Errorf("got %v: %s", link, why)
	}
}
