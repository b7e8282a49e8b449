package forge_test

import (
	"testing"

	"github.com/activework/activework/internal/branch/forge"
)

func TestJudge(t *testing.T) {
	t.Parallel()
	skip := forge.Terms{SkipChecks: true}
	for name, c := range map[string]struct {
		pull     forge.Pull
		terms    forge.Terms
		decision forge.Decision
		cause    forge.Cause
	}{
		"no sign of CI":                   {forge.Pull{Checks: forge.NoChecks}, forge.Terms{}, forge.MayMerge, ""},
		"no checks yet":                   {forge.Pull{Checks: forge.Pending, SignOfCI: "a file"}, forge.Terms{}, forge.MustWait, forge.ChecksMissing},
		"unreadable checks":               {forge.Pull{Checks: forge.UnknownChecks}, forge.Terms{}, forge.Refused, forge.ChecksUnreadable},
		"a failure of an earlier push":    {forge.Pull{Head: "old", Checks: forge.Failing}, forge.Terms{Head: "new"}, forge.MustWait, forge.IsSettling},
		"a refusal comes before a wait":   {forge.Pull{Checks: forge.Pending, Block: forge.OpenThreads}, forge.Terms{}, forge.Refused, forge.ThreadsOpen},
		"merged":                          {forge.Pull{State: forge.Merged, Checks: forge.Passing}, forge.Terms{}, forge.Refused, forge.IsMerged},
		"a method that is not allowed":    {forge.Pull{Methods: []forge.Method{forge.Squash}}, forge.Terms{Method: forge.Rebase}, forge.Refused, forge.MethodForbidden},
		"skipping an optional failure":    {forge.Pull{Checks: forge.Failing, RequiredChecks: forge.Passing}, skip, forge.MayMerge, ""},
		"skipping with a required run":    {forge.Pull{Checks: forge.Failing, RequiredChecks: forge.Pending}, skip, forge.MustWait, forge.ChecksRun},
		"skipping a required failure":     {forge.Pull{Checks: forge.Failing, RequiredChecks: forge.Failing}, skip, forge.Refused, forge.ChecksFail},
		"skipping past an unnamed rule":   {forge.Pull{Checks: forge.Failing, Block: forge.UnmetRule}, skip, forge.MustWait, forge.RuleUnmet},
		"skipping past a wish for change": {forge.Pull{Review: forge.ChangesRequested}, skip, forge.Refused, forge.ChangesAsked},
	} {
		if got := forge.Judge(c.pull, c.terms); got.Decision != c.decision || got.Cause != c.cause {
			t.Errorf("%s: got %+v, want %s %s", name, got, c.decision, c.cause)
		}
	}
}
