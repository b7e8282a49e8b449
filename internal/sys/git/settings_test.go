package git

import (
	"slices"
	"strings"
	"testing"
)

// settingsOf reads "KEY=VALUE" entries.
func settingsOf(entries ...string) Settings {
	var settings Settings
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "=")
		settings = append(settings, Setting{key, value})
	}
	return settings
}

func TestABranchsMergeOptionsOverrideTheMergeSettings(t *testing.T) {
	t.Parallel()
	const options = "branch.main.mergeoptions="
	for _, c := range []struct {
		settings Settings
		want     MergePolicy
	}{
		{nil, MergePolicy{}},
		{settingsOf("merge.ff=only"), MergePolicy{OnlyFastForward: "merge.ff"}},
		{settingsOf("merge.ff=false"), MergePolicy{NoFastForward: true}},
		{settingsOf("merge.ff=false", "merge.ff=Yes"), MergePolicy{}},
		{settingsOf("merge.verifysignatures=true"), MergePolicy{VerifySignatures: "merge.verifySignatures"}},
		{settingsOf("merge.conflictstyle=diff3"), MergePolicy{}},
		{settingsOf("merge.renames=false"), MergePolicy{NeedsGitMerge: true}},
		{settingsOf("merge.ff=only", options+"--no-ff"), MergePolicy{NoFastForward: true, Options: "--no-ff", NeedsGitMerge: true}},
		{settingsOf("merge.ff=false", options+"--ff-only"), MergePolicy{OnlyFastForward: "branch.main.mergeOptions", Options: "--ff-only", NeedsGitMerge: true}},
		{settingsOf(options + "'--squash' -S"), MergePolicy{Squash: true, Sign: true, Options: "'--squash' -S", NeedsGitMerge: true}},
	} {
		if got := mergePolicyFrom(c.settings, "main"); got != c.want {
			t.Errorf("%v: got %+v, want %+v", c.settings, got, c.want)
		}
	}
}

func TestAFetchWritesOnlyRemoteTrackingBranches(t *testing.T) {
	t.Parallel()
	const (
		usual  = "+refs/heads/*:refs/remotes/origin/*"
		single = "+refs/heads/main:refs/remotes/origin/main"
	)
	for name, c := range map[string]struct{ configured, want []string }{
		"no refspec":         {nil, []string{usual}},
		"a mirror":           {[]string{"+refs/*:refs/*"}, []string{usual}},
		"tags and exclusion": {[]string{"^refs/heads/big", usual, "+refs/tags/*:refs/tags/*"}, []string{usual, "^refs/heads/big"}},
		"a single branch":    {[]string{single}, []string{single, "+refs/heads/fix*:refs/remotes/origin/fix*"}},
	} {
		var settings Settings
		for _, refspec := range c.configured {
			settings = append(settings, Setting{"remote.origin.fetch", refspec})
		}
		if got := trackingRefspecs("origin", settings, []string{"fix"}); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOnlyACertainlyPlainConfigSkipsAskingGit(t *testing.T) {
	t.Parallel()
	const plain = "[core]\n\tbare = false\n"
	for config, want := range map[string]bool{
		plain:                                    true,
		plain + "[remote \"origin\"]\nurl = x\n": true,
		"[core]\n":                               false,
		plain + "Bare = true\n":                  false,
		plain + "worktree = ../files\n":          false,
		plain + "[core] bare = true\n":           false,
		plain + "[includeIf \"gitdir:x\"]\n":     false,
		plain + "[extensions]\nworktreeConfig\n": false,
	} {
		if got := isPlainConfig(config); got != want {
			t.Errorf("%q: got %t", config, got)
		}
	}
}

func TestConfiguredHooksRunInTheOrderOfTheirLastSetting(t *testing.T) {
	t.Parallel()
	for want, events := range map[string]Settings{
		"a b": settingsOf("hook.a.event=pre-push", "hook.b.event=pre-push", "hook.c.event=pre-commit"),
		"b a": settingsOf("hook.a.event=pre-push", "hook.b.event=pre-push", "hook.a.event=pre-push"),
		"b":   settingsOf("hook.a.event=pre-push", "hook.b.event=pre-push", "hook.a.event="),
	} {
		if got := strings.Join(Hooks{events: events}.configuredFor("pre-push"), " "); got != want {
			t.Errorf("%v: got %q, want %q", events, got, want)
		}
	}
}
