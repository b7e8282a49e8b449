package trunk

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
)

func TestABranchIsMatchedWithItsRemoteBranch(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, refs string
		// upstream is as in "origin/topic". Settings are KEY=VALUE, and formerName is the name in the branch's record.
		upstream, settings, formerName string
		syncedWith, pushedTo, below    string
	}{
		{name: "never pushed", refs: "origin/main stranger/topic", syncedWith: "origin/topic", pushedTo: "origin/topic"},
		{name: "on a fork", refs: "fork/topic origin/topic", upstream: "fork/topic", syncedWith: "fork/topic", pushedTo: "fork/topic"},
		{name: "pushed to a fork", refs: "origin/topic", upstream: "origin/topic", settings: "remote.pushdefault=fork", syncedWith: "origin/topic", pushedTo: "fork/topic"},
		{name: "started from trunk", refs: "origin/main", upstream: "origin/main", syncedWith: "origin/topic", pushedTo: "origin/topic"},
		{name: "never pushed to trunk", refs: "origin/main", upstream: "origin/main", settings: "push.default=upstream", syncedWith: "origin/topic", pushedTo: "origin/topic"},
		{name: "started from a release", refs: "origin/release", upstream: "origin/release", syncedWith: "origin/topic", pushedTo: "origin/topic", below: "release"},
		{name: "pushed to its upstream", refs: "origin/long", upstream: "origin/long", settings: "push.default=upstream", syncedWith: "origin/long", pushedTo: "origin/long"},
		{name: "renamed", refs: "origin/old", upstream: "origin/old", settings: "push.default=current", formerName: "old", syncedWith: "origin/old", pushedTo: "origin/old"},
	} {
		b := branchesWith("main topic " + c.refs)
		b.Trunk, b.Remote, b.cloneRemote = "main", "origin", "origin"
		for word := range strings.FieldsSeq("remote.origin.url=a remote.fork.url=b " + c.settings) {
			key, value, _ := strings.Cut(word, "=")
			b.pushSettings = append(b.pushSettings, git.Setting{Key: key, Value: value})
		}
		remote, branch, _ := strings.Cut(c.upstream, "/")
		b.Settings = map[string]git.Settings{"topic": {{Key: "remote", Value: remote}, {Key: "merge", Value: git.Heads + branch}, {Key: state.BranchIDKey, Value: "1"}}}
		b.findOwners(git.Settings{{Key: "branch.topic." + state.BranchIDKey, Value: "1"}})
		b.records.byName["topic"] = storedRecord{Branch: state.Branch{ID: "1", Name: c.formerName}}

		synced, pushed, below := b.RemoteBranchOf("topic").String(), b.PushTarget("topic").String(), b.UpstreamBelow("topic").Branch
		if synced != c.syncedWith || pushed != c.pushedTo || below != c.below {
			t.Errorf("%s: synced with %s, pushed to %s, built on %q", c.name, synced, pushed, below)
		}
	}
}
