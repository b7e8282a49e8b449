package trunk

import (
	"fmt"
	"strings"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/sys/git"
)

// Copy is a local branch's counterpart on a remote.
type Copy struct {
	Remote, Branch string
	// Tip is where it was at the last fetch, or "" if there is no such branch.
	Tip string
}

// CopyOf returns the remote's branch that a local one is shared through: the one
// of the same name on the remote that it follows, or else on any.
func (b *Branches) CopyOf(name string) Copy {
	if local := b.Refs[git.Heads+name]; local.Upstream == git.Remotes+local.Remote+"/"+name {
		return Copy{Remote: local.Remote, Branch: name, Tip: b.Refs[local.Upstream].OID}
	}
	for _, remote := range []string{b.home, b.Remote} {
		if tip := b.Refs[git.Remotes+remote+"/"+name].OID; tip != "" {
			return Copy{Remote: remote, Branch: name, Tip: tip}
		}
	}
	return Copy{Remote: b.home, Branch: name}
}

// HasRemote reports whether any remote's branches are known here.
func (b *Branches) HasRemote() bool {
	for ref := range b.Refs {
		if strings.HasPrefix(ref, git.Remotes) {
			return true
		}
	}
	return false
}

// Pulls returns what the forge last said of the branches.
func (b *Branches) Pulls() forge.Cache {
	b.readPulls.Do(func() { b.pulls = forge.LoadCache(b.w.State) })
	return b.pulls
}

// NotePull remembers a branch's pull request.
func (b *Branches) NotePull(branch string, pull forge.Pull) error {
	cache := b.Pulls()
	cache.Pulls[branch] = pull
	if cache.At.IsZero() {
		cache.At = time.Now().UTC()
	}
	return cache.Save(b.w.State)
}

// SetPulls replaces all that is remembered of pull requests.
func (b *Branches) SetPulls(pulls map[string]forge.Pull) error {
	b.Pulls()
	b.pulls = forge.Cache{At: time.Now().UTC(), Pulls: pulls}
	return b.pulls.Save(b.w.State)
}

// evidenceFor lists what may show that a branch has landed, apart from its own commits.
func (b *Branches) evidenceFor(name string) []landed.Evidence {
	var all []landed.Evidence
	if pull := b.Pulls().Pulls[name]; pull.State == forge.Merged && pull.Base == b.RemoteTrunk() && git.IsOID(pull.Head) {
		all = append(all, landed.Evidence{Commit: pull.Head, Proof: fmt.Sprintf("merged as pull request %d", pull.Number)})
	}
	if merge, noted := b.ownMerges()[name]; noted && merge.Tip == b.Tip(name) && git.IsOID(merge.Commit) {
		all = append(all, merge.evidence())
	}
	if pushed := b.CopyOf(name).Tip; pushed != "" && name != b.Trunk {
		all = append(all, landed.Evidence{Commit: pushed})
	}
	return all
}
