package trunk

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// findTrunk names trunk: the configured one, the remote's default, main or master, or the main checkout's branch.
func (b *Branches) findTrunk(ctx context.Context) (string, error) {
	if named := b.w.Config.Trunk; named != "" {
		if name, onRemote := strings.CutPrefix(named, b.home+"/"); onRemote && b.Tip(named) == "" {
			return name, nil
		}
		return named, nil
	}
	if named := b.remoteDefault(); named != "" {
		return b.successorOf(ctx, named)
	}
	for _, name := range []string{"main", "master"} {
		if b.Tip(name) != "" {
			return name, nil
		}
	}
	main := git.Worktree{Admin: b.w.Repo.Common, Main: true}
	if err := b.w.Repo.ReadHead(ctx, &main); err != nil {
		return "", err
	}
	return main.WorkBranch(), nil
}

// successorOf returns the remote's default branch, unless that was renamed. Git
// then leaves the remote's HEAD on the old name, so the sign is a local branch
// that was renamed from it, and follows the remote's branch of its new name.
func (b *Branches) successorOf(ctx context.Context, old string) (string, error) {
	if b.Tip(old) != "" {
		return old, nil
	}
	for _, name := range []string{"main", "master", "trunk", "develop"} {
		upstream := b.Refs[git.Remotes+b.home+"/"+name].OID
		if b.Tip(name) == "" || upstream == "" {
			continue
		}
		reflog, err := b.w.Repo.Reflog(ctx, name)
		if err != nil {
			return "", err
		}
		if slices.Contains(git.FormerNames(reflog), old) {
			return name, nil
		}
	}
	return old, nil
}

// findHome returns the remote that the clone came from: origin, or else the
// first that has a default branch, or else the only one.
func findHome(refs git.Refs) string {
	var withHead []string
	remotes := map[string]bool{}
	for name, ref := range refs {
		rest, tracking := strings.CutPrefix(name, git.Remotes)
		if !tracking {
			continue
		}
		remote, _, _ := strings.Cut(rest, "/")
		remotes[remote] = true
		if remote, isHead := strings.CutSuffix(rest, "/HEAD"); isHead && ref.Target != "" {
			withHead = append(withHead, remote)
		}
	}
	switch {
	case remotes["origin"]:
	case len(withHead) > 0:
		return slices.Min(withHead)
	case len(remotes) == 1:
		return slices.Collect(maps.Keys(remotes))[0]
	}
	return "origin"
}

func (b *Branches) findUpstream() {
	local := b.Refs[git.Heads+b.Trunk]
	b.upstream = local.Upstream
	b.Remote = local.Remote
	followsOldName := b.w.Config.Trunk == "" && b.Trunk != b.remoteDefault() && b.upstream == git.Remotes+b.home+"/"+b.remoteDefault()
	if followsOldName || !strings.HasPrefix(b.upstream, git.Remotes) {
		b.upstream = git.Remotes + b.home + "/" + b.Trunk
		b.Remote = b.home
	}
	if b.PushedTrunk() == "" {
		b.upstream = ""
	}
}

// remoteDefault is the branch that the home remote's HEAD names, or "".
func (b *Branches) remoteDefault() string {
	prefix := git.Remotes + b.home + "/"
	return strings.TrimPrefix(b.Refs[prefix+"HEAD"].Target, prefix)
}

// RemoteTrunk is the name of trunk's branch on its remote.
func (b *Branches) RemoteTrunk() string {
	upstream := cmp.Or(b.upstream, b.Refs[git.Heads+b.Trunk].Upstream)
	if name, tracks := strings.CutPrefix(upstream, git.Remotes+b.Remote+"/"); tracks {
		return name
	}
	return b.Trunk
}
