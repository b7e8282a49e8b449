package lineage

import (
	"context"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// ForgeLimit is how long one request to a forge may take.
const ForgeLimit = time.Minute

// Hub is the forge that pull requests go to.
type Hub struct {
	// Forge is nil if the host is unknown, or if the forge's program is not installed.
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

// PushRemote returns the remote to push a branch to. That is the remote in git's push settings, or else the remote
// that has the branch, or else the hub's remote.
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
		for _, remote := range []string{settings.Get("branch." + branch + ".pushremote"), settings.Get("remote.pushdefault"), f.RemoteBranchOf(branch).Remote} {
			if slices.Contains(remotes, remote) {
				return remote
			}
		}
		return hub.Remote
	}, nil
}

// AskForge makes one request to a forge, within the time limit.
func AskForge[Answer any](ctx context.Context, w *workspace.Workspace, request func(context.Context) (Answer, error)) (answer Answer, err error) {
	err = w.OnNetwork(ctx, ForgeLimit, func(ctx context.Context, _ git.Git) error {
		answer, err = request(ctx)
		return err
	})
	return answer, err
}

// FindPulls asks the forge for each branch's open pull request, or else its newest pull request.
func (f *Family) FindPulls(ctx context.Context, hub Hub, branches []string) (map[string]forge.Pull, error) {
	pulls, err := AskForge(ctx, f.view.Workspace, func(ctx context.Context) ([]forge.Pull, error) { return hub.OfBranches(ctx, branches) })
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
		if repositories[remote].Is(pull.From) && (!known || pull.IsOpen() && !newer.IsOpen()) && f.belongsToBranch(ctx, hub, pull) {
			found[pull.Branch] = pull
		}
	}
	return found, nil
}

// belongsToBranch reports whether a pull request belongs to the local branch of the same name. A closed or merged pull
// request may belong to an earlier branch that had that name.
func (f *Family) belongsToBranch(ctx context.Context, hub Hub, pull forge.Pull) bool {
	if pull.IsOpen() {
		return true
	}
	// After an error the pull request counts as another branch's, so it cannot prove that this branch has landed.
	if here, _ := f.repo.ExistingCommits(ctx, []string{pull.Head}); len(here) == 0 && pull.State == forge.Merged {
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

// refreshPulls asks the forge for the pull requests of the branches that activework manages or that are checked
// out. It saves the answer. Without a forge it does nothing.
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

// PullOf returns a branch's pull request from the cache, or nil. It ignores the pull request
// of an earlier branch that had the same name.
func (f *Family) PullOf(ctx context.Context, branch string) *forge.Pull {
	pull, known := f.Pulls().Pulls[branch]
	if !known || !pull.IsOpen() && !f.sharesWork(ctx, pull) {
		return nil
	}
	return &pull
}
