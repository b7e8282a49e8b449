package status

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/sys/problem"
)

func TestTheNextStepForAnOpenPullRequest(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		change func(*openPull)
		// want is the hint's command with its flags, or its label if it has no command.
		want string
	}{
		"ready":             {func(*openPull) {}, "finish"},
		"checks pending":    {func(p *openPull) { p.Checks = forge.Pending }, "finish --wait=30m"},
		"queued":            {func(p *openPull) { p.State = forge.Queued }, "finish --wait=30m"},
		"checks failing":    {func(p *openPull) { p.Checks = forge.Failing }, "fix its checks"},
		"an old failure":    {func(p *openPull) { p.Checks, p.Head = forge.Failing, "older" }, "status --fetch"},
		"needs a sync":      {func(p *openPull) { p.Checks, p.NeedsSync = forge.Failing, true }, "sync"},
		"changes requested": {func(p *openPull) { p.Review = forge.ChangesRequested }, "answer its review"},
		"awaits a review":   {func(p *openPull) { p.Review = forge.ReviewRequired }, ""},
		"draft":             {func(p *openPull) { p.State = forge.Draft }, ""},
		"stacked":           {func(p *openPull) { p.waitsForParent = true }, ""},
	} {
		pull := openPull{Pull: &forge.Pull{State: forge.Open, Head: "tip"}, worktree: "w", tip: "tip"}
		test.change(&pull)
		if got := summary(pull.nextStep()); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func summary(hint problem.Hint) string {
	if hint.Command == "" {
		return hint.Label
	}
	return strings.Join(append([]string{hint.Command}, hint.Args...), " ")
}
