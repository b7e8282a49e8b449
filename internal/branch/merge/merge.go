// Package merge lands branches on trunk.
package merge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Request adjusts a merge.
type Request struct {
	// With neither Rebase nor Squash, trunk is fast-forwarded or gets a merge commit.
	Rebase, Squash bool
	// Verify is a command that must succeed on the result before trunk moves.
	Verify string
	// GivenVerify is the same, if it is not the configured one.
	GivenVerify string
	// SkipHooks runs none of git's hooks for commits and merges.
	SkipHooks bool
	// Committed lands the commits of a branch whose worktree has uncommitted work.
	Committed bool
	// Trusted vouches for any unread code that the branch holds.
	Trusted bool
	// Forecast makes it a dry run.
	Forecast *Forecast
}

// Merged is the result of landing one branch.
type Merged struct {
	Branch, Trunk string
	// Worktree is the path of the branch's worktree, if it had one.
	Worktree string
	// How says how it landed, as in "fast-forwarded to a1b2c3d". It is "" if it did not.
	How string
	// Already is set if there was nothing to merge.
	Already bool
	// Empty is set if that is because the branch has no commits.
	Empty bool
	// Tip is the commit that was merged, and Commit the one that has its work on trunk.
	Tip, Commit string
	// Uncommitted lists the files whose changes stayed behind in the worktree.
	Uncommitted []string
}

// Resolve returns the branch that a name stands for, if it can be merged.
func Resolve(v *view.View, branches *trunk.Branches, name string) (string, error) {
	target, err := v.Find(name, "merge")
	if err != nil {
		return "", err
	}
	branch := v.BranchOf(target, branches)
	if branches.Tip(branch) == "" {
		return "", noBranch(name)
	}
	return branch, checkMergeable(v.TargetOfBranch(branch), branch, branches.Trunk)
}

func noBranch(name string) error {
	return problem.New(problem.Failed, problem.NotFound, "there is no branch to merge for %q", name).Hint(problem.Run("list the worktrees", "status"))
}

func checkMergeable(target view.Target, branch, trunkName string) error {
	running := func(claim *view.Claim) bool { return claim.Run != "" && !claim.Dead() }
	if slices.ContainsFunc(target.Claims, running) {
		return problem.New(problem.Refused, problem.InProgress, "The task %s is still running, so its work is not finished", target.Name).
			Hint(problem.Run("check on it", "status"))
	}
	if branch == trunkName || trunkName == "" {
		return problem.New(problem.Usage, problem.BadUsage, "%s is trunk, which is what branches are merged into", branch)
	}
	return nil
}

// maxTries bounds how often a merge starts again because trunk has moved.
const maxTries = 5

// Land lands exactly this branch on trunk. The result is built and verified
// aside, so after any failure trunk and every checkout are as they were.
func Land(ctx context.Context, w *workspace.Workspace, branch string, req Request) (Merged, error) {
	if req.Forecast == nil {
		turn, err := w.State.WaitTurn(ctx, state.MergeQueue, func() { w.Log.Info("Waiting for another merge to finish") })
		if err != nil {
			return Merged{Branch: branch}, err
		}
		defer turn.End()
	}
	for try := 1; ; try++ {
		l := &landing{Request: req, w: w, repo: w.Repo, Merged: Merged{Branch: branch}}
		err := l.run(ctx)
		if conflict, conflicts := errors.AsType[*git.Conflict](err); conflicts {
			return l.Merged, l.explain(conflict)
		}
		if !errors.Is(err, swap.ErrMoved) || try == maxTries {
			return l.Merged, err
		}
	}
}

// landing is one try at a merge.
type landing struct {
	Request
	Merged
	stack
	w *workspace.Workspace
	// repo is under quarantine in a dry run.
	repo     *git.Repo
	view     *view.View
	branches *trunk.Branches
	policy   git.MergePolicy
	// hooks are those of trunk's checkout.
	hooks  git.Hooks
	merger *git.Merger
	// onto is the commit that the branch lands on.
	onto  string
	style style
	// unread is set if the branch holds unread code.
	unread bool
}

func (l *landing) isForecast() bool { return l.Forecast != nil }

func (l *landing) run(ctx context.Context) (err error) {
	if err := l.load(ctx); err != nil {
		return err
	}
	if err := l.checkCommitted(ctx); err != nil {
		return err
	}
	if err := l.judge(ctx); err != nil || l.Already {
		return err
	}
	if err := l.warnOfClaimedFiles(ctx); err != nil {
		return err
	}
	if err := l.loadRules(ctx); err != nil {
		return err
	}
	if l.style, err = l.chooseStyle(ctx); err != nil {
		return err
	}
	if err := l.checkNothingLeftOut(ctx); err != nil {
		return err
	}
	if err := l.checkRead(ctx); err != nil {
		return err
	}
	commit, err := l.build(ctx)
	if err != nil {
		return cmp.Or(l.checkRelated(ctx), err)
	}
	if l.isForecast() {
		l.How = string(l.style)
		return l.forecastAdvance(ctx, commit)
	}
	if l.Verify != "" { // A correction may have been made while that ran.
		if err := l.checkCommitted(ctx); err != nil {
			return err
		}
	}
	if err := l.advance(ctx, commit); err != nil {
		return err
	}
	l.Commit = commit
	l.How = string(l.style) + " as " + text.Short(commit)
	if l.style == fastForward {
		l.How = string(l.style) + " to " + text.Short(commit)
	}
	l.noteOwnMerges()
	return nil
}

// checkRelated refuses a branch that has no commit in common with trunk.
func (l *landing) checkRelated(ctx context.Context) error {
	if common, err := l.repo.CommonAncestor(ctx, []string{l.onto, l.Tip}); err == nil && common == "" {
		return trunk.Unrelated(l.Branch, l.Trunk)
	}
	return nil
}

func (l *landing) load(ctx context.Context) (err error) {
	if l.view, err = txn.RecoverAndLoad(ctx, l.w, l.isForecast()); err != nil {
		return err
	}
	if l.branches, err = trunk.List(ctx, l.w); err != nil {
		return err
	}
	l.Trunk = l.branches.Trunk
	l.Tip = l.branches.Tip(l.Branch)
	if l.Tip == "" {
		return noBranch(l.Branch)
	}
	target := l.view.TargetOfBranch(l.Branch)
	if target.Tree != nil {
		l.Worktree = target.Tree.Path
	}
	if err := checkMergeable(target, l.Branch, l.Trunk); err != nil {
		return err
	}
	start, err := l.branches.Start(ctx)
	l.onto = start.Commit
	if l.isForecast() {
		l.repo = l.Forecast.quarantine.Repo
		l.onto = cmp.Or(l.Forecast.trunk, l.onto)
	}
	return err
}

// loadRules reads the settings and the hooks that a merge in trunk's checkout would meet.
func (l *landing) loadRules(ctx context.Context) error {
	tree, err := l.view.CheckoutOn(l.Trunk)
	if err != nil {
		return err
	}
	g := l.repo.Git
	if tree != nil && l.view.CheckUsable(tree) == nil {
		g = g.In(tree.Path)
	}
	if l.policy, err = g.MergePolicy(ctx, l.Trunk); err != nil {
		return err
	}
	l.hooks, err = g.Hooks(ctx)
	return err
}

// judge finds out whether there is anything to merge, and what the branch is stacked on.
func (l *landing) judge(ctx context.Context) error {
	subject := l.branches.Subject(l.Branch, l.view.OurBranch(ctx, l.Branch))
	verdicts := l.branches.Judge(l.isForecast()).Verdicts(ctx, []landed.Branch{subject, {Tip: cmp.Or(subject.Fork, subject.Tip)}})
	own, below := verdicts[0], verdicts[1]
	switch {
	case own.State == landed.Landed:
		l.Already = true
		l.How = own.Proof
		l.Commit = l.Tip
	case own.State == landed.New && own.Ahead == 0:
		l.Already = true
		l.Empty = true
		l.How = "no commits"
	case l.isForecast() && (slices.Contains(l.Forecast.carried, l.Branch) || l.Forecast.holds(ctx, l.Tip)):
		l.Already = true
		l.How = "it comes with an earlier branch"
	case below.State == landed.Landed || l.isForecast() && slices.Contains(l.Forecast.tips, subject.Fork):
		if err := l.findStack(ctx, subject.Fork); err != nil {
			return err
		}
	}
	if l.Already {
		return nil
	}
	family, err := lineage.Read(ctx, l.view, l.branches)
	if err != nil {
		return err
	}
	l.warnOfWithdrawn(ctx, family)
	return l.findEndedParent(ctx, family)
}

func (l *landing) explain(conflict *git.Conflict) error {
	return problem.New(problem.Failed, problem.Conflict, "%s conflicts with %s in %s", l.Branch, l.Trunk, strings.Join(conflict.Files, ", ")).
		Hint(l.view.WorkOn("merge "+l.Trunk+" into it in a worktree", l.Branch, l.branches))
}
