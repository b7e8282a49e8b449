package lineage

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// ForgeLimit is how long one request to a forge may take.
const ForgeLimit = time.Minute

// Hub is the forge that pull requests go to.
type Hub struct {
	// Forge is nil if the host is none that we know, or its program is not installed.
	forge.Forge
	Repository forge.Repository
	Remote     string
}

// Hub finds the forge of trunk's remote.
func (f *Family) Hub(ctx context.Context) (Hub, error) {
	remote, err := f.RemoteToUse(ctx)
	if err != nil || remote == "" {
		return Hub{}, err
	}
	repo, err := forge.Locate(ctx, f.repo, remote)
	return Hub{Forge: forge.Connect(repo), Repository: repo, Remote: remote}, err
}

// PushRemote returns the remote that git push would use for a branch, or else the one that has the branch, or else the hub's.
func (f *Family) PushRemote(ctx context.Context, hub Hub, branch string) (string, error) {
	choose, err := f.pushRemotes(ctx, hub)
	if err != nil {
		return "", err
	}
	return choose(branch), nil
}

// pushRemotes reads git's settings once, and returns a PushRemote for any number of branches.
func (f *Family) pushRemotes(ctx context.Context, hub Hub) (func(branch string) string, error) {
	settings, err := f.repo.Config(ctx, `^(remote\.pushdefault|branch\..*\.pushremote)$`)
	if err != nil {
		return nil, err
	}
	remotes, err := f.repo.RemoteNames(ctx)
	if err != nil {
		return nil, err
	}
	return func(branch string) string {
		for _, remote := range []string{settings.Get("branch." + branch + ".pushremote"), settings.Get("remote.pushdefault"), f.CopyOf(branch).Remote} {
			if slices.Contains(remotes, remote) {
				return remote
			}
		}
		return hub.Remote
	}, nil
}

// Ask makes one request to a forge, within the time limit.
func Ask[Answer any](ctx context.Context, w *workspace.Workspace, request func(context.Context) (Answer, error)) (answer Answer, err error) {
	err = w.OnNetwork(ctx, ForgeLimit, func(ctx context.Context, _ git.Git) error {
		answer, err = request(ctx)
		return err
	})
	return answer, err
}

// FindPulls asks the forge for the pull request of each of some branches: the open one, or else the newest.
func (f *Family) FindPulls(ctx context.Context, hub Hub, branches []string) (map[string]forge.Pull, error) {
	pulls, err := Ask(ctx, f.view.Workspace, func(ctx context.Context) ([]forge.Pull, error) { return hub.OfBranches(ctx, branches) })
	if err != nil {
		return nil, err
	}
	pushRemote, err := f.pushRemotes(ctx, hub)
	if err != nil {
		return nil, err
	}
	found := map[string]forge.Pull{}
	repositories := map[string]forge.Repository{hub.Remote: hub.Repository}
	for _, pull := range pulls {
		remote := pushRemote(pull.Branch)
		if _, located := repositories[remote]; !located {
			if repositories[remote], err = forge.Locate(ctx, f.repo, remote); err != nil {
				return nil, err
			}
		}
		newer, known := found[pull.Branch]
		if repositories[remote].Is(pull.From) && (!known || pull.IsOpen() && !newer.IsOpen()) && f.concerns(ctx, hub, pull) {
			found[pull.Branch] = pull
		}
	}
	return found, nil
}

// concerns reports whether a pull request is about the local branch of its name. One
// that has ended may be about an earlier branch of that name.
func (f *Family) concerns(ctx context.Context, hub Hub, pull forge.Pull) bool {
	if pull.IsOpen() {
		return true
	}
	// After any error it counts as another branch's, which proves nothing.
	if here, _ := f.repo.Existing(ctx, []string{pull.Head}); len(here) == 0 && pull.State == forge.Merged {
		_, _ = FetchHead(ctx, f.view.Workspace, hub.Remote, forge.HeadRefs(pull.Number)...)
	}
	return f.sharesWork(ctx, pull)
}

// sharesWork reports whether a pull request and the branch of its name have a commit in common, apart from trunk's.
func (f *Family) sharesWork(ctx context.Context, pull forge.Pull) bool {
	tip := f.Tip(pull.Branch)
	if !git.IsOID(pull.Head) || tip == "" {
		return false
	}
	common, _ := f.repo.CommonAncestor(ctx, []string{tip, pull.Head})
	if common == "" {
		return false
	}
	beyondTrunk, _ := f.repo.Log(ctx, []string{common}, f.TrunkTips())
	return len(beyondTrunk) > 0 || common == tip && f.HasLanded(ctx, pull.Branch)
}

// refreshPulls asks the forge, if there is one, about every branch that is ours or in a worktree, and remembers the answer.
func (f *Family) refreshPulls(ctx context.Context) error {
	hub, err := f.Hub(ctx)
	if err != nil || hub.Forge == nil {
		return err
	}
	inWorktree, err := f.view.BranchUsers()
	if err != nil {
		return err
	}
	branches := view.Select(f.Local(), func(branch string) bool {
		return !f.Protected(branch) && (inWorktree[branch] != "" || f.view.ManagedBranch(ctx, branch))
	})
	found, err := f.FindPulls(ctx, hub, branches)
	if err != nil {
		return err
	}
	return f.SetPulls(found)
}

// FetchBranches is trunk.FetchAndList, which after a fetch asks the forge too. Content
// remains the proof of what has landed, so a forge that does not answer is only a warning.
func FetchBranches(ctx context.Context, v *view.View, asked bool, wanted ...string) (*trunk.Branches, error) {
	branches, err := trunk.FetchAndList(ctx, v.Workspace, asked, wanted...)
	if err != nil || !branches.Fetched {
		return branches, err
	}
	f := &Family{Branches: branches, view: v, repo: v.Workspace.Repo}
	if err := f.refreshPulls(ctx); err != nil {
		v.Workspace.Log.Warn("pull requests were not looked at: "+err.Error(), problem.From(err).Hints...)
	}
	return branches, context.Cause(ctx)
}

// Fetch is FetchBranches, with the branches' notes.
func Fetch(ctx context.Context, v *view.View, asked bool, wanted ...string) (*Family, error) {
	branches, err := FetchBranches(ctx, v, asked, wanted...)
	if err != nil {
		return nil, err
	}
	return Read(ctx, v, branches)
}

// Head is a ref of a remote, whose commit is here now.
type Head struct {
	Ref, Commit string
	// BranchTips are the commits of the remote's own branches, which need not be here.
	BranchTips []string
}

// FetchHead gets the first of some refs that a remote has. It makes no ref here. Its Ref is "" if there is none.
func FetchHead(ctx context.Context, w *workspace.Workspace, remote string, refs ...string) (head Head, err error) {
	err = w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
		theirs, err := g.RemoteRefs(ctx, remote, append([]string{git.Heads + "*"}, refs...)...)
		at := slices.IndexFunc(refs, func(ref string) bool { return theirs[ref].OID != "" })
		if err != nil || at < 0 {
			return err
		}
		head = Head{Ref: refs[at], Commit: theirs[refs[at]].OID}
		for name, ref := range theirs {
			if strings.HasPrefix(name, git.Heads) {
				head.BranchTips = append(head.BranchTips, ref.OID)
			}
		}
		return g.FetchObjects(ctx, remote, head.Ref)
	})
	if err != nil {
		return Head{}, fmt.Errorf("fetch %s from %s: %w", refs[0], remote, err)
	}
	return head, nil
}

// PullOf returns a branch's pull request as it is remembered, or nil. That of an earlier branch of its name does not count.
func (f *Family) PullOf(ctx context.Context, branch string) *forge.Pull {
	pull, known := f.Pulls().Pulls[branch]
	if !known || !pull.IsOpen() && !f.sharesWork(ctx, pull) {
		return nil
	}
	return &pull
}
