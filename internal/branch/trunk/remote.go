package trunk

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// RemoteBranch is the branch on a remote that a local branch is pushed to.
type RemoteBranch struct {
	Remote, Branch string
	// Tip is its commit at the last fetch, or "" if the remote had no such branch.
	Tip string
}

// RemoteBranchOf returns the remote branch with the same name as a local branch. It tries the local branch's upstream,
// then the remote that the clone came from, and then trunk's remote.
func (b *Branches) RemoteBranchOf(name string) RemoteBranch {
	if local := b.Refs[git.Heads+name]; local.Upstream == git.Remotes+local.Remote+"/"+name {
		return RemoteBranch{Remote: local.Remote, Branch: name, Tip: b.Refs[local.Upstream].OID}
	}
	for _, remote := range []string{b.cloneRemote, b.Remote} {
		if tip := b.Refs[git.Remotes+remote+"/"+name].OID; tip != "" {
			return RemoteBranch{Remote: remote, Branch: name, Tip: tip}
		}
	}
	return RemoteBranch{Remote: b.cloneRemote, Branch: name}
}

// OnRemote finds the remote-tracking ref of a branch. It tries trunk's remote, then the remote that the clone came
// from, and then the others. Both results are "" if no remote has the branch.
func (b *Branches) OnRemote(name string) (ref, remote string) {
	var others []string
	for ref := range b.Refs {
		rest, tracking := strings.CutPrefix(ref, git.Remotes)
		if remote, branch, _ := strings.Cut(rest, "/"); tracking && branch == name {
			others = append(others, remote)
		}
	}
	slices.Sort(others)
	for _, remote := range append([]string{b.Remote, b.cloneRemote}, others...) {
		if ref := git.Remotes + remote + "/" + name; b.Refs[ref].OID != "" {
			return ref, remote
		}
	}
	return "", ""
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
