package api_test

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
)

func TestAHintActsOnExactlyWhatItNames(t *testing.T) {
	t.Parallel()
	mage := api.Front{Mage: &api.Mage{Program: []string{"mage"}, Prefix: "aw", IsTarget: func(word string) bool { return word == "test" }}}
	remove := func(name string) problem.Hint { return problem.RunOn("", "worktree-remove", name, "--force") }
	for _, c := range []struct {
		front api.Front
		hint  problem.Hint
		want  string
	}{
		{api.Front{}, remove("w"), "aw worktree-remove w --force"},
		{api.Front{}, remove("--json"), "aw worktree-remove --force -- --json"},
		{api.Front{}, remove("a $(b)\x1b"), "aw worktree-remove 'a $(b)' --force"},
		{api.Front{Dir: "/app"}, remove("w"), "aw -C /app worktree-remove w --force"},
		{api.Front{Dir: "/app"}, problem.Shell("", "git", "branch", "x"), "git -C /app branch x"},
		{api.Front{Owner: "ann"}, problem.RunOn("", "release", "w"), "aw release w --owner=ann"},
		{api.Front{Owner: "ann"}, problem.Release("", "w", "bob"), "aw release w"},
		{api.Front{Owner: "ann"}, problem.Release("", "w", "ann"), "aw release w --owner=ann"},
		{api.Front{Owner: "ann"}, problem.Hint{Command: "release", Name: "w", ForHolder: true}, "aw release w"},
		{mage, remove("w"), "mage aw:worktreeRemove w --force"},
		{mage, remove("test"), "mage aw:worktreeRemove -name=test --force"},
		{mage, remove("-x"), "mage aw:worktreeRemove -name=-x --force"},
		{mage, problem.Hint{Label: "carry on"}, ""},
	} {
		if got := c.front.Spell(c.hint); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestListsAreNeverNull(t *testing.T) {
	t.Parallel()
	var out strings.Builder
	if err := api.Encode(&out, (api.Front{}).Outcome(result.Outcome{}, false)); err != nil || strings.Contains(out.String(), "null") {
		t.Errorf("%v: %s", err, out.String())
	}
}
