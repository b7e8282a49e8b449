package trunk

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/git"
)

// findTrunk returns trunk's name. The first of these that exists wins: the configured trunk, the remote's default
// branch, main, master, and the main checkout's branch.
func (b *Branches) findTrunk(ctx context.Context) (string, error) {
	if named := b.w.Config.Trunk; named != "" {
		if name, onRemote := strings.CutPrefix(named, b.cloneRemote+"/"); onRemote && b.Tip(named) == "" {
			return name, nil
		}
		return named, nil
	}
	if named := b.remoteDefault(); named != "" {
		return b.nameAfterRename(ctx, named)
	}
	for _, name := range []string{"main", "master"} {
		if b.Tip(name) != "" {
			return name, nil
		}
	}
	main := git.Worktree{Admin: b.w.Repo.Common, Main: true}
	if err := b.w.Repo.ReadHead(ctx, &main); err != nil {
		return "", fmt.Errorf("read the main checkout's branch: %w", err)
	}
	return main.WorkBranch(), nil
}

// nameAfterRename returns the present name of the remote's default branch. After a rename, git leaves the remote's
// HEAD on the old name. So it looks for a local branch that once had the old name, and whose new name the remote
// has too.
func (b *Branches) nameAfterRename(ctx context.Context, old string) (string, error) {
	if b.Tip(old) != "" {
		return old, nil
	}
	for _, name := range []string{"main", "master", "trunk", "develop"} {
		upstream := b.Refs[git.Remotes+b.cloneRemote+"/"+name].OID
		if b.Tip(name) == "" || upstream == "" {
			continue
		}
		reflog, err := b.w.Repo.Reflog(ctx, name)
		if err != nil {
			return "", fmt.Errorf("read the reflog of %s: %w", name, err)
		}
		if slices.Contains(git.FormerNames(reflog), old) {
			return name, nil
		}
	}
	return old, nil
}

// findCloneRemote returns the remote that the clone came from. That is origin, or else the first remote that has a
// default branch, or else the only remote.
func findCloneRemote(refs git.Refs) string {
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

// findUpstream sets the remote and the remote-tracking ref that trunk follows.
func (b *Branches) findUpstream() {
	local := b.Refs[git.Heads+b.Trunk]
	b.upstream = local.Upstream
	b.Remote = local.Remote
	followsOldName := b.w.Config.Trunk == "" && b.Trunk != b.remoteDefault() && b.upstream == git.Remotes+b.cloneRemote+"/"+b.remoteDefault()
	if followsOldName || !strings.HasPrefix(b.upstream, git.Remotes) {
		b.upstream = git.Remotes + b.cloneRemote + "/" + b.Trunk
		b.Remote = b.cloneRemote
	}
	if b.PushedTrunk() == "" {
		b.upstream = ""
	}
}

// remoteDefault returns the default branch of the remote that the clone came from, or "".
func (b *Branches) remoteDefault() string {
	prefix := git.Remotes + b.cloneRemote + "/"
	return strings.TrimPrefix(b.Refs[prefix+"HEAD"].Target, prefix)
}

// TrunkRefspec returns the argument with which git push publishes the local trunk.
func (b *Branches) TrunkRefspec() string {
	if b.RemoteTrunk() == b.Trunk {
		return b.Trunk
	}
	return b.Trunk + ":" + b.RemoteTrunk()
}

// RemoteTrunk is the name of trunk's branch on its remote.
func (b *Branches) RemoteTrunk() string {
	upstream := cmp.Or(b.upstream, b.Refs[git.Heads+b.Trunk].Upstream)
	if name, tracks := strings.CutPrefix(upstream, git.Remotes+b.Remote+"/"); tracks {
		return name
	}
	return b.Trunk
}
