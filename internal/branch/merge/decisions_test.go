package merge

import (
	"slices"
	"strings"
	"testing"

	"github.com/activework/activework/internal/sys/git"
)

func TestAFlagWinsOverGitsSettingToSquash(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		req           Request
		setting, want bool
	}{
		{Request{}, false, false},
		{Request{}, true, true},
		{Request{Squash: true}, false, true},
		{Request{Rebase: true}, true, false},
	} {
		if got := wantsSquash(c.req, git.MergePolicy{Squash: c.setting}); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestTheStyleFollowsTheFlagsAndThenGitsSettings(t *testing.T) {
	t.Parallel()
	const refused style = ""
	never, only := git.MergePolicy{NoFastForward: true}, git.MergePolicy{OnlyFastForward: "merge.ff"}
	for name, c := range map[string]struct {
		req                    Request
		policy                 git.MergePolicy
		ifUpToDate, ifDiverged style
	}{
		"the default":                 {Request{}, git.MergePolicy{}, fastForward, mergeCommit},
		"merge.ff=false":              {Request{}, never, mergeCommit, mergeCommit},
		"merge.ff=only":               {Request{}, only, fastForward, refused},
		"--rebase":                    {Request{Rebase: true}, git.MergePolicy{}, fastForward, rebase},
		"--rebase and merge.ff=false": {Request{Rebase: true}, never, fastForward, rebase},
		"--rebase and merge.ff=only":  {Request{Rebase: true}, only, fastForward, rebase},
	} {
		for canFastForward, want := range map[bool]style{true: c.ifUpToDate, false: c.ifDiverged} {
			if got, allowed := unsquashedStyle(c.req, c.policy, canFastForward); got != want || allowed != (want != refused) {
				t.Errorf("%s, can fast-forward %t: got %q, %t; want %q", name, canFastForward, got, allowed, want)
			}
		}
	}
}

func TestTheCommitHooksAreThoseThatGitWouldRun(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		landing landing
		want    string
	}{
		{landing{style: mergeCommit}, "pre-merge-commit prepare-commit-msg commit-msg"},
		{landing{style: squash}, "pre-commit prepare-commit-msg commit-msg"},
		{landing{style: mergeCommit, policy: git.MergePolicy{SkipVerifyingHooks: true}}, "prepare-commit-msg"},
		{landing{style: squash, Request: Request{SkipHooks: true}}, ""},
	} {
		if got := strings.Join(c.landing.commitHooks(), " "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestUnreadCodeIsRefusedIfAnythingWouldRunOnIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		req     Request
		style   style
		hook    string
		refused bool
	}{
		"nothing runs":                     {Request{}, mergeCommit, "", false},
		"the configured verify":            {Request{Verify: "make"}, fastForward, "", true},
		"verify, with --skip-hooks":        {Request{Verify: "make", SkipHooks: true}, fastForward, "", true},
		"the user's own --verify":          {Request{Verify: "make", GivenVerify: "make"}, fastForward, "", false},
		"a commit hook":                    {Request{}, mergeCommit, "commit-msg", true},
		"a commit hook, and no new commit": {Request{}, fastForward, "commit-msg", false},
		"pre-commit, for a squash":         {Request{}, squash, "pre-commit", true},
		"pre-commit, for a merge":          {Request{}, mergeCommit, "pre-commit", false},
		"post-merge":                       {Request{}, fastForward, "post-merge", true},
		"post-merge, with --skip-hooks":    {Request{SkipHooks: true}, squash, "post-merge", false},
		"post-commit, for a squash":        {Request{}, squash, "post-commit", true},
		"post-commit, for a merge":         {Request{}, mergeCommit, "post-commit", false},
	} {
		l := landing{Request: c.req, style: c.style}
		why := l.unsafeForUnread(func(events ...string) bool { return slices.Contains(events, c.hook) })
		if (why != "") != c.refused {
			t.Errorf("%s: got %q", name, why)
		}
	}
}
