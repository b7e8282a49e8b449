package trunk

import (
	"strings"
	"testing"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// branchesWith makes branches from a list of refs. A ref with a slash is on a remote. "main>up/main"
// sets a local branch's upstream, and "origin/HEAD>origin/main" sets a remote's default branch.
func branchesWith(list string) *Branches {
	refs := git.Refs{}
	for word := range strings.FieldsSeq(list) {
		name, target, hasTarget := strings.Cut(word, ">")
		ref := git.Ref{OID: name}
		if strings.Contains(name, "/") {
			if hasTarget {
				ref.Target = git.Remotes + target
			}
			refs[git.Remotes+name] = ref
			continue
		}
		if hasTarget {
			ref.Upstream = git.Remotes + target
			ref.Remote, _, _ = strings.Cut(target, "/")
		}
		refs[git.Heads+name] = ref
	}
	return &Branches{w: &workspace.Workspace{}, Refs: refs, cloneRemote: findCloneRemote(refs)}
}

func TestTheClonesRemoteIsFound(t *testing.T) {
	t.Parallel()
	for refs, want := range map[string]string{
		"main":                                "origin",
		"up/main":                             "up",
		"up/main fork/main":                   "origin",
		"up/main up/HEAD>up/main fork/main":   "up",
		"up/main up/HEAD>up/main origin/main": "origin",
	} {
		if got := branchesWith(refs).cloneRemote; got != want {
			t.Errorf("%s: got %s, want %s", refs, got, want)
		}
	}
}

func TestTrunkAndItsUpstreamAreFound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ refs, configured, trunk, upstream string }{
		{"main master", "", "main", ""},
		{"master topic", "", "master", ""},
		{"main dev origin/dev origin/HEAD>origin/dev", "", "dev", "origin/dev"},
		{"main>up/stable up/stable origin/main", "", "main", "up/stable"},
		{"main dev origin/main origin/HEAD>origin/main", "dev", "dev", ""},
		{"main origin/dev", "origin/dev", "dev", "origin/dev"},
	} {
		b := branchesWith(c.refs)
		b.w.Config.Trunk = c.configured
		var err error
		if b.Trunk, err = b.findTrunk(t.Context()); err != nil {
			t.Fatal(err)
		}
		b.findUpstream()
		if b.Trunk != c.trunk || b.PushedTrunk() != c.upstream {
			t.Errorf("%+v: got %q, which follows %q", c, b.Trunk, b.PushedTrunk())
		}
	}
}
