package lineage

import (
	"context"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// ForgeLimit is how long one request to a forge may take.
const ForgeLimit = time.Minute

// Hub is the forge that pull requests go to.
type Hub struct {
	// Forge is nil if the host is unknown, or if the forge's program or login is missing.
	forge.Forge
	Repository forge.Repository
	Remote     string
}

// Hub finds the forge of trunk's remote.
func (f *Family) Hub(ctx context.Context) (Hub, error) {
	remote := f.TrunkRemote()
	if remote == "" {
		return Hub{}, nil
	}
	repo, err := forge.Locate(ctx, f.repo, remote)
	if err != nil {
		return Hub{}, err
	}
	connected, err := forge.Connect(ctx, repo, f.repo, remote)
	return Hub{Forge: connected, Repository: repo, Remote: remote}, err
}

// AskForge makes one request to a forge, within the time limit.
func AskForge[Answer any](ctx context.Context, w *workspace.Workspace, request func(context.Context) (Answer, error)) (answer Answer, err error) {
	err = w.OnNetwork(ctx, ForgeLimit, func(ctx context.Context, _ git.Git) error {
		answer, err = request(ctx)
		return err
	})
	return answer, err
}

// FindPulls asks the forge for each local branch's open pull request, or else its newest pull request.
func (f *Family) FindPulls(ctx context.Context, hub Hub, branches []string) (map[string]forge.Pull, error) {
	var names []string
	for _, branch := range branches {
		names = append(names, f.PushTarget(branch).Branch)
	}
	pulls, err := AskForge(ctx, f.view.Workspace, func(ctx context.Context) ([]forge.Pull, error) { return hub.OfBranches(ctx, names) })
	if err != nil {
		return nil, err
	}
	byName := map[string][]forge.Pull{}
	for _, pull := range pulls {
		byName[pull.Branch] = append(byName[pull.Branch], pull)
	}

	found := map[string]forge.Pull{}
	repositories := map[string]forge.Repository{hub.Remote: hub.Repository}
	for _, branch := range branches {
		target := f.PushTarget(branch)
		for _, pull := range byName[target.Branch] {
			if _, located := repositories[target.Remote]; !located {
				if repositories[target.Remote], err = forge.Locate(ctx, f.repo, target.Remote); err != nil {
					return nil, err
				}
			}
			newer, known := found[branch]
			if repositories[target.Remote].Is(pull.From) && (!known || pull.IsOpen() && !newer.IsOpen()) && f.belongsToBranch(ctx, hub, pull, branch) {
				found[branch] = f.WithRecordedChecks(branch, pull)
			}
		}
	}
	return found, nil
}

// WithRecordedChecks returns a branch's pull request, which expects checks if an earlier head had some.
func (f *Family) WithRecordedChecks(branch string, pull forge.Pull) forge.Pull {
	if recorded := f.Record(branch).Pull; recorded.Number == pull.Number && recorded.HadChecks {
		pull.ExpectChecksAgain()
	}
	return pull
}

// belongsToBranch reports whether a pull request belongs to a local branch. A closed or merged pull
// request may belong to an earlier branch that had that name.
func (f *Family) belongsToBranch(ctx context.Context, hub Hub, pull forge.Pull, branch string) bool {
	if pull.IsOpen() {
		return true
	}
	// After an error the pull request counts as another branch's, so it cannot prove that this branch has landed.
	if here, _ := f.repo.ExistingCommits(ctx, []string{pull.Head}); len(here) == 0 && pull.State == forge.Merged {
		_, _ = FetchHead(ctx, f.view.Workspace, hub.Remote, forge.HeadRefs(pull.Number)...)
	}
	return pull.Number == f.Record(branch).Pull.Number || f.sharesWork(ctx, pull, branch)
}

// sharesWork reports whether a pull request and a branch have a commit in common, apart from trunk's.
func (f *Family) sharesWork(ctx context.Context, pull forge.Pull, branch string) bool {
	tip := f.Tip(branch)
	if !git.IsOID(pull.Head) || tip == "" {
		return false
	}
	common, _ := f.repo.CommonAncestor(ctx, []string{tip, pull.Head})
	if common == "" {
		return false
	}
	beyondTrunk, _ := f.repo.Log(ctx, []string{common}, f.TrunkTips())
	return len(beyondTrunk) > 0 || common == tip && f.HasLanded(ctx, branch)
}

// RefreshPulls asks the forge for the pull requests of the wanted branches, and of those that activework manages or
// that are checked out. It saves the answer. A forge that does not answer sets ForgeErr, and causes only a warning.
func (f *Family) RefreshPulls(ctx context.Context, wanted ...string) {
	if f.ForgeErr = f.refreshPulls(ctx, wanted); f.ForgeErr != nil {
		f.view.Workspace.Log.Warn("pull requests were not looked at: "+f.ForgeErr.Error(), problem.From(f.ForgeErr).Hints...)
	}
	f.verdicts = memo[landed.Verdict]{} // A merged pull request is evidence.
}

func (f *Family) refreshPulls(ctx context.Context, wanted []string) error {
	hub, err := f.Hub(ctx)
	if err != nil || hub.Forge == nil {
		return err
	}
	inWorktree, err := f.view.BranchUsers()
	if err != nil {
		return err
	}
	branches := view.Select(f.Local(), func(branch string) bool {
		return !f.Protected(branch) && (inWorktree[branch] != "" || f.Managed(branch) || slices.Contains(wanted, branch))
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
	if !known || !pull.IsOpen() && pull.Number != f.Record(branch).Pull.Number && !f.sharesWork(ctx, pull, branch) {
		return nil
	}
	return &pull
}
