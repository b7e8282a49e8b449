// Package syncing brings branches up to date with their remote branch, their parent and trunk.
//
// Start reading at Sync, and then job.run. A job first builds the new commits without touching the checkout: it takes
// in the remote's commits (takein.go), and moves the branch's own onto its parent (restack.go). Then it moves the
// checkout, with its uncommitted work (apply.go).
package syncing

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
)

// Status is what came of one branch. Programs read it, so a value never changes.
type Status string

// The outcomes.
const (
	Updated  Status = "updated"
	Current  Status = "current"
	Conflict Status = "conflict"
	Skipped  Status = "skipped"
)

// Synced is the result for one branch.
type Synced struct {
	Name, Branch string
	Status       Status
	// Onto is the branch or the tag that this branch is built on.
	Onto string
	// Files are those that conflict, or are in the way.
	Files  []string
	Detail string
	// Main is set for the main checkout. It is also set for trunk if trunk is not checked out.
	Main bool
}

// run is one request being carried out.
type run struct {
	Request
	w      *workspace.Workspace
	view   *view.View
	family *lineage.Family
	// repo writes its objects to a temporary folder in a dry run.
	repo     *git.Repo
	replayer *git.Replayer
	users    occupancy.Users
	// trunk is the remote's trunk, unless the local trunk has commits that it lacks.
	trunk   trunk.Point
	closers []func()
}

// Sync fetches, and brings branches up to date, parents first. A branch that fails does not stop the others.
func Sync(ctx context.Context, w *workspace.Workspace, req Request) ([]Synced, error) {
	if err := req.check(); err != nil {
		return nil, err
	}
	w, stopReader := w.WithReader()
	defer stopReader()
	v, err := txn.LoadToChange(ctx, w, req.DryRun)
	if err != nil {
		return nil, err
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return nil, err
	}
	wanted, err := req.choose(v, branches)
	if err != nil {
		return nil, err
	}
	if branches, err = fetch(ctx, v, branches, branchesOf(wanted)); err != nil {
		return nil, err
	}
	r, err := newRun(ctx, v, branches, req)
	if err != nil {
		return nil, err
	}
	defer r.close()
	r.family.RefreshPulls(ctx, branchesOf(wanted)...)
	if err := r.chooseParent(ctx, wanted); err != nil {
		return nil, err
	}
	return r.syncAll(ctx, wanted)
}

func (r *run) syncAll(ctx context.Context, wanted []checkout) ([]Synced, error) {
	var results []Synced
	var failures []*problem.Error
	isTrunk := func(each checkout) bool { return each.branch == r.family.Trunk }
	if r.All || len(wanted) == 0 || slices.ContainsFunc(wanted, isTrunk) {
		synced, err := r.syncTrunk(ctx)
		results = append(results, synced)
		if err != nil {
			failures = append(failures, problem.From(err))
		}
	}
	generations, err := r.plan(ctx, slices.DeleteFunc(wanted, isTrunk))
	if err != nil {
		return results, err
	}
	for _, generation := range generations {
		workspace.InParallel(generation, func(j *job) { j.failure = j.run(ctx) })
		for _, j := range generation {
			if j.Status == Updated {
				r.family.Moved(j.Branch, j.tip)
			}
			if failure := j.failureToReport(); failure != nil {
				failures = append(failures, failure)
			}
			if j.isWorthReporting() {
				results = append(results, j.Synced)
			}
		}
	}
	return results, cmp.Or(context.Cause(ctx), problem.Join(failures), r.saveDropped(ctx))
}

// Follow brings a worktree up to date with the pull request or the remote branch that it was checked out from. It
// does not fetch branches. Head is the pull request's head, or "".
func Follow(ctx context.Context, w *workspace.Workspace, path, head string) (Synced, error) {
	v, err := view.Load(ctx, w)
	if err != nil {
		return Synced{}, err
	}
	tree := v.TreeAt(path)
	branches, err := trunk.List(ctx, w)
	if err != nil || tree == nil {
		return Synced{}, err
	}
	if pushed := branches.RemoteBranchOf(tree.Branch).Tip; head == "" && (pushed == "" || pushed == branches.Tip(tree.Branch)) {
		return Synced{Status: Current}, nil
	}
	r, err := newRun(ctx, v, branches, Request{})
	if err != nil {
		return Synced{}, err
	}
	defer r.close()
	j := r.newJob(checkout{tree: tree, branch: tree.Branch})
	j.onlyFollows = true
	j.head = head
	if j.failure = j.run(ctx); j.failure != nil {
		failure := j.failureToReport()
		return j.Synced, failure
	}
	return j.Synced, nil
}

// fetch fetches from trunk's remote, and from each other remote that one of the wanted branches follows.
func fetch(ctx context.Context, v *view.View, branches *trunk.Branches, wanted []string) (*trunk.Branches, error) {
	family := lineage.New(v, branches)
	byRemote := map[string][]string{}
	for _, name := range family.WithAncestors(wanted) {
		for _, there := range []trunk.RemoteBranch{branches.RemoteBranchOf(name), branches.UpstreamBelow(name)} {
			byRemote[there.Remote] = append(byRemote[there.Remote], there.Branch)
		}
	}
	for remote, names := range byRemote {
		if remote != branches.TrunkRemote() && branches.IsRemote(remote) {
			if err := trunk.Fetch(ctx, v.Workspace, remote, names...); err != nil {
				return nil, err
			}
		}
	}
	const asked = true // A sync always fetches, whatever the configuration says.
	return branches.Refetch(ctx, asked, byRemote[branches.TrunkRemote()]...)
}

func newRun(ctx context.Context, v *view.View, branches *trunk.Branches, req Request) (r *run, err error) {
	r = &run{Request: req, w: v.Workspace, view: v, repo: v.Workspace.Repo.FetchingLazily()}
	if r.users, err = v.Users(ctx); err != nil {
		return nil, err
	}
	if req.DryRun {
		quarantine, err := r.repo.Quarantined()
		if err != nil {
			return nil, err
		}
		repo, stopReader := quarantine.WithReader()
		r.repo = repo
		r.closers = append(r.closers, stopReader, quarantine.Close)
	}
	r.family = lineage.NewIn(r.repo, v, branches)
	if r.trunk, err = r.family.NewestTrunk(ctx); err != nil {
		r.close()
		return nil, err
	}
	r.replayer = r.repo.NewReplayer(r.trunk.Commit)
	r.closers = append(r.closers, r.replayer.Close)
	return r, nil
}

func (r *run) close() {
	for _, closer := range r.closers {
		closer()
	}
}

func (r *run) saveDropped(ctx context.Context) error {
	if r.DryRun {
		return nil
	}
	return r.family.SaveDropped(ctx)
}
