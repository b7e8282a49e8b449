// Package syncing brings worktrees up to date with their remote branch, their parent and trunk.
//
// Start reading at Sync, and then job.run. A job first builds the new commits without touching the checkout
// (build.go, takein.go). Then it moves the checkout, with its uncommitted work (apply.go).
package syncing

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
)

// Request says what to bring up to date, and how.
type Request struct {
	Names []string
	// All takes every worktree that nobody else is using, and trunk.
	All bool
	// Merge merges instead of rebasing.
	Merge bool
	// Resolve leaves a conflict to be resolved by hand.
	Resolve bool
	// Force syncs a named worktree that someone else is using, and rescues files that are in the way.
	Force  bool
	DryRun bool
}

// Status is what came of one worktree. Programs read it, so a value never changes.
type Status string

// The outcomes.
const (
	Updated  Status = "updated"
	Current  Status = "current"
	Conflict Status = "conflict"
	Skipped  Status = "skipped"
)

// Synced is the result for one checkout.
type Synced struct {
	Name, Branch string
	Status       Status
	// Onto is the branch that this branch is built on.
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
	repo  *git.Repo
	users occupancy.Users
	// trunk is the commit that a branch without a parent moves onto.
	trunk trunk.Point
	purge lineage.Purge
	// onlyFollow limits the run to taking in the remote's commits, and only if that needs no rebase.
	onlyFollow bool

	// newReplayer returns the run's Replayer, which it creates on the first call.
	newReplayer func() (*git.Replayer, error)
	closers     []func()

	mu sync.Mutex
	// tips has the branches that the run has moved, or in a dry run would have.
	tips map[string]string
}

// Sync fetches, and brings worktrees up to date, parents first. A worktree that fails does not stop the others.
func Sync(ctx context.Context, w *workspace.Workspace, req Request) ([]Synced, error) {
	if err := req.check(); err != nil {
		return nil, err
	}
	v, err := txn.LoadToChange(ctx, w, req.DryRun)
	if err != nil {
		return nil, err
	}
	trees, err := req.choose(v)
	if err != nil {
		return nil, err
	}
	family, err := fetch(ctx, v, trees)
	if err != nil {
		return nil, err
	}
	r, err := newRun(ctx, v, family, req)
	if err != nil {
		return nil, err
	}
	defer r.close()

	var results []Synced
	var failures []*problem.Error
	if req.All || len(trees) == 0 || slices.ContainsFunc(trees, r.isTrunkCheckout) {
		synced, err := r.syncTrunk(ctx)
		results = append(results, synced)
		if err != nil {
			failures = append(failures, problem.From(err))
		}
	}
	for _, generation := range r.generations(ctx, slices.DeleteFunc(trees, r.isTrunkCheckout)) {
		workspace.InParallel(generation, func(j *job) { j.failure = j.run(ctx) })
		for _, j := range generation {
			if failure := j.failureToReport(); failure != nil {
				failures = append(failures, failure)
			}
			results = append(results, j.Synced)
		}
	}
	return results, cmp.Or(context.Cause(ctx), problem.Join(failures))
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
	family, err := lineage.Read(ctx, v, branches)
	if err != nil {
		return Synced{}, err
	}
	r, err := newRun(ctx, v, family, Request{})
	if err != nil {
		return Synced{}, err
	}
	defer r.close()
	r.onlyFollow = true
	j := r.newJob(tree)
	j.head = head
	if j.failure = j.run(ctx); j.failure != nil {
		failure := j.failureToReport()
		return j.Synced, failure
	}
	return j.Synced, nil
}

func (req Request) check() error {
	switch {
	case req.All && len(req.Names) > 0:
		return problem.New(problem.Usage, problem.BadUsage, "--all and a name contradict each other: give one")
	case req.Resolve && (req.All || len(req.Names) > 1):
		return problem.New(problem.Usage, problem.BadUsage, "--resolve takes one worktree at a time")
	}
	return nil
}

// choose finds the worktrees that the request names, before anything is changed. The list may be empty.
func (req Request) choose(v *view.View) ([]*view.Tree, error) {
	if req.All {
		return view.Select(v.Trees, func(tree *view.Tree) bool { return !tree.Record().Scratch }), nil
	}
	names := req.Names
	if len(names) == 0 {
		names = []string{""}
	}
	var trees []*view.Tree
	for _, name := range names {
		target, err := v.Pick(name, "sync")
		switch {
		case err != nil:
			return nil, err
		case target.Tree == nil && (target.Name != "" || v.Workspace.Husk != ""):
			return nil, view.NotFound(target.Name)
		case target.Tree != nil && !slices.Contains(trees, target.Tree):
			trees = append(trees, target.Tree)
		}
	}
	return trees, nil
}

// fetch fetches from trunk's remote, and from each other remote that one of the worktrees is pushed to.
func fetch(ctx context.Context, v *view.View, trees []*view.Tree) (*lineage.Family, error) {
	w := v.Workspace
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return nil, err
	}
	main, err := branches.RemoteToUse(ctx)
	if err != nil {
		return nil, err
	}
	wanted := map[string][]string{}
	for _, tree := range trees {
		if tree.Branch != "" {
			pushed := branches.RemoteBranchOf(tree.Branch)
			wanted[pushed.Remote] = append(wanted[pushed.Remote], tree.Branch)
		}
	}
	remotes, err := w.Repo.RemoteNames(ctx)
	if err != nil {
		return nil, err
	}
	for _, remote := range remotes {
		if remote != main && len(wanted[remote]) > 0 {
			if err := trunk.Fetch(ctx, w, remote, wanted[remote]...); err != nil {
				return nil, err
			}
		}
	}
	const asked = true // A sync always fetches, whatever the configuration says.
	return lineage.Fetch(ctx, v, asked, wanted[main]...)
}

func newRun(ctx context.Context, v *view.View, family *lineage.Family, req Request) (*run, error) {
	w := v.Workspace
	r := &run{Request: req, w: w, view: v, family: family, repo: w.Repo.FetchingLazily(), tips: map[string]string{}}
	var err error
	if r.trunk, err = family.Start(ctx); err != nil {
		return nil, err
	}
	if r.purge, err = family.PurgeOfTrunk(ctx); err != nil {
		return nil, err
	}
	if r.users, err = v.Users(ctx); err != nil {
		return nil, err
	}
	if req.DryRun {
		quarantine, err := r.repo.Quarantined()
		if err != nil {
			return nil, err
		}
		r.repo = quarantine.Repo
		r.closers = append(r.closers, quarantine.Close)
	}
	r.newReplayer = sync.OnceValues(func() (*git.Replayer, error) {
		replayer, err := r.repo.NewReplayer(ctx, r.trunk.Commit)
		if err == nil {
			r.closers = append(r.closers, replayer.Close)
		}
		return replayer, err
	})
	return r, nil
}

func (r *run) close() {
	for _, closer := range r.closers {
		closer()
	}
}

func (r *run) isTrunkCheckout(tree *view.Tree) bool { return tree.Branch == r.family.Trunk }

// generations groups the jobs by their depth in a stack, so that parents are synced before their children.
func (r *run) generations(ctx context.Context, trees []*view.Tree) [][]*job {
	var subjects []landed.Branch
	for _, tree := range trees {
		subject := r.family.Subject(tree.Branch, r.view.OurBranch(ctx, tree.Branch))
		subject.Tip = cmp.Or(subject.Tip, r.trunk.Commit)
		subjects = append(subjects, subject)
	}
	judge := r.family.CachingJudge()
	judge.ReadOnly = r.DryRun
	verdicts := judge.Verdicts(ctx, subjects)

	var generations [][]*job
	for i, tree := range trees {
		j := r.newJob(tree)
		j.verdict = verdicts[i]
		below := r.family.Parents(ctx, tree.Branch)
		if len(below) > 0 {
			j.parent = below[0]
		}
		for len(generations) <= len(below) {
			generations = append(generations, nil)
		}
		generations[len(below)] = append(generations[len(below)], j)
	}
	return generations
}

// newest returns where a branch is, after what the run has done so far.
func (r *run) newest(ctx context.Context, branch string) (string, error) {
	if moved := r.movedTo(branch); moved != "" {
		return moved, nil
	}
	return r.family.NewestTip(ctx, branch)
}

// movedTo returns where the run has moved a branch, or "".
func (r *run) movedTo(branch string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tips[branch]
}

func (r *run) noteMoved(branch, tip string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tips[branch] = tip
}
