package trunk

import (
	"maps"
	"slices"

	"github.com/activework/activework/internal/sys/git"
)

// RenamedOwnerOf returns the local branch that was renamed and still pushes to a remote branch of its old name, or "".
// No other local branch may use that remote branch: the two would push over each other, and share a pull request.
// It never returns asker, the branch that wants to use the remote branch.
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

// wasRenamedFrom reports whether a branch's record shows that it once had its upstream's name, or has seen that
// upstream as its remote branch.
func (b *Branches) wasRenamedFrom(name string, upstream RemoteBranch) bool {
	stored := b.Record(name)
	return stored.Name == upstream.Branch || stored.Seen.Ref == upstream.Ref()
}
