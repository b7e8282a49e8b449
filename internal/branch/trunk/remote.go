package trunk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// RemoteBranch is a branch on a remote.
type RemoteBranch struct {
	Remote, Branch string
	// Tip is its commit at the last fetch, or "" if the remote had no such branch.
	Tip string
}

// Ref returns the name of its remote-tracking branch.
func (r RemoteBranch) Ref() string { return git.Remotes + r.String() }

func (r RemoteBranch) String() string { return r.Remote + "/" + r.Branch }

func (b *Branches) remoteBranch(remote, branch string) RemoteBranch {
	found := RemoteBranch{Remote: remote, Branch: branch}
	found.Tip = b.Refs[found.Ref()].OID
	return found
}

// IsRemote reports whether a remote of this name is configured.
func (b *Branches) IsRemote(name string) bool { return b.pushSettings.Get("remote."+name+".url") != "" }

// RemoteBranchOf returns the remote's version of a local branch: the branch that sync takes commits in from.
func (b *Branches) RemoteBranchOf(name string) RemoteBranch {
	if upstream := b.upstreamOf(name); b.isOwnUpstream(name, upstream) {
		return upstream
	}
	target := b.PushTarget(name)
	for _, found := range []RemoteBranch{target, b.remoteBranch(b.cloneRemote, name), b.remoteBranch(b.Remote, name)} {
		if found.Tip != "" {
			return found
		}
	}
	return target
}

// PushTarget returns where git push would send a local branch. A branch that was renamed here still goes to the
// remote branch that it had. No branch goes to trunk or to a protected branch of another name.
func (b *Branches) PushTarget(name string) RemoteBranch {
	upstream := b.upstreamOf(name)
	isOwn := b.isOwnUpstream(name, upstream)
	remote := b.configuredPushRemote(name)
	switch {
	case remote != "":
	case isOwn:
		remote = upstream.Remote
	default:
		remote = b.defaultRemote()
	}
	mapped, isMapped := strings.CutPrefix(b.Refs[git.Heads+name].PushedAs, git.Heads)
	switch {
	case isMapped && !b.isShared(mapped):
		return b.remoteBranch(remote, mapped)
	case isOwn && remote == upstream.Remote:
		return upstream
	}
	return b.remoteBranch(remote, name)
}

// configuredPushRemote returns the remote in git's push settings for a branch, or "".
func (b *Branches) configuredPushRemote(name string) string {
	for _, remote := range []string{b.Settings[name].Get("pushremote"), b.pushSettings.Get("remote.pushdefault")} {
		if b.IsRemote(remote) {
			return remote
		}
	}
	return ""
}

// defaultRemote returns the remote that the clone came from, or else trunk's, or else the first.
func (b *Branches) defaultRemote() string {
	if b.IsRemote(b.cloneRemote) {
		return b.cloneRemote
	}
	return cmp.Or(b.TrunkRemote(), b.cloneRemote)
}

// TrunkRemote returns trunk's remote, or else the first remote. It returns "" if there is no remote.
func (b *Branches) TrunkRemote() string {
	if b.IsRemote(b.Remote) {
		return b.Remote
	}
	for _, setting := range b.pushSettings {
		if remote, isAddress := strings.CutSuffix(setting.Key, ".url"); isAddress {
			return strings.TrimPrefix(remote, "remote.")
		}
	}
	return ""
}

// upstreamOf returns the remote's branch that git's settings give a local branch. Its Branch is "" if there is none.
func (b *Branches) upstreamOf(name string) RemoteBranch {
	remote := b.Settings[name].Get("remote")
	branch, isBranch := strings.CutPrefix(b.Settings[name].Get("merge"), git.Heads)
	if !isBranch || !b.IsRemote(remote) {
		return RemoteBranch{}
	}
	return b.remoteBranch(remote, branch)
}

// isShared reports whether a remote's branch is one that pull requests go into.
func (b *Branches) isShared(branch string) bool {
	return branch == b.RemoteTrunk() || b.Protected(branch)
}

// isOwnUpstream reports whether an upstream is the remote's version of the branch. An upstream of another name may
// instead be what the branch was started from, as after git switch -c fix origin/release.
func (b *Branches) isOwnUpstream(name string, upstream RemoteBranch) bool {
	if upstream.Branch == "" || upstream.Branch == name {
		return upstream.Branch != ""
	}
	stored := b.Record(name)
	if name != b.Trunk && b.isShared(upstream.Branch) || upstream.Branch == stored.Footing.Parent.BranchName() {
		return false
	}
	isPushedThere := slices.Contains([]string{"upstream", "tracking"}, b.pushSettings.Get("push.default"))
	return name == b.Trunk || b.wasRenamedFrom(name, upstream) || isPushedThere
}

// UpstreamBelow returns a branch's upstream if that is not the remote's version of the branch, and not trunk.
// The branch is then built on that upstream. Otherwise the result's Branch is "".
func (b *Branches) UpstreamBelow(name string) RemoteBranch {
	upstream := b.upstreamOf(name)
	if b.isOwnUpstream(name, upstream) || upstream.Branch == b.RemoteTrunk() {
		return RemoteBranch{}
	}
	return upstream
}

// GitRefusesToPush reports whether git push would stop because the branch's upstream has another name.
func (b *Branches) GitRefusesToPush(name string) bool {
	upstream := b.UpstreamBelow(name)
	isTold := slices.Contains([]string{"current", "matching"}, b.pushSettings.Get("push.default")) || b.Refs[git.Heads+name].PushedAs != ""
	return upstream.Branch != "" && !isTold && cmp.Or(b.configuredPushRemote(name), upstream.Remote) == upstream.Remote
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
