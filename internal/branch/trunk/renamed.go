package trunk

import (
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// RenamedOwnerOf returns the local branch that has kept a remote branch through a rename, or "". No other local branch
// may use that remote branch: the two would push over each other, and share a pull request.
// Asker is the branch that wants to use it, and does not count.
func (b *Branches) RenamedOwnerOf(remote RemoteBranch, asker string) string {
	for _, name := range slices.Sorted(maps.Keys(b.Settings)) {
		upstream := b.upstreamOf(name)
		isUpstream := upstream.Branch != "" && upstream.Ref() == remote.Ref()
		if !isUpstream || name == asker || name == remote.Branch || b.Refs[git.Heads+name].OID == "" {
			continue
		}
		if b.wasRenamedFrom(name, upstream) && b.isOwnUpstream(name, upstream) {
			return name
		}
	}
	return ""
}

// wasRenamedFrom reports whether a branch's record shows that an upstream of another name is its own.
func (b *Branches) wasRenamedFrom(name string, upstream RemoteBranch) bool {
	stored := b.Record(name)
	return stored.Name == upstream.Branch || stored.Seen.Ref == upstream.Ref()
}
