// Package merge lands a branch on trunk. It builds and verifies the result away from every checkout, and moves
// trunk last. Start reading at Land, and then landing.run, which lists the steps. batch.go lands many branches at once.
package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// GivenVerify repeats Verify if the command came from --verify, and not from the configuration.
	GivenVerify string
	// SkipHooks runs none of git's hooks for commits and merges.
	SkipHooks bool
	// Committed lands the commits of a branch whose worktree has uncommitted work.
	Committed bool
	// Release is set if the caller will end their claim afterwards. Hints repeat it.
	Release bool
	// Trusted vouches for any unread code on the branch.
	Trusted bool
	// Allow names a commit whose history may land, although someone has taken some of it off the remote.
	Allow string
	// Check, if set, may refuse a branch. It is called at the start, and again after verify or the commit hooks have run.
	Check func(branch string) error
	// Message, if set, returns the text that begins the message of the branch's merge or squash commit, or "".
	Message func(branch string) string
	// Series, if set, speeds up the merges of many branches in a row.
	Series *Series
	// Forecast makes it a dry run, which runs no hook and no verify.
	Forecast *Forecast
}

// Merged is the result of landing one branch.
type Merged struct {
	Branch, Trunk string
	// Worktree is the path of the branch's worktree, if it had one.
	Worktree string
	// How says how the branch landed, as in "fast-forwarded to a1b2c3d". It is "" if the branch did not land.
	How string
	// Already is set if there was nothing to merge.
	Already bool
	// Empty is set, along with Already, if the branch has no commits.
	Empty bool
	// Tip is the commit that was merged. Commit is the commit on trunk that has its work.
	Tip, Commit string
	// Task is the task that the branch was made for, or "".
	Task string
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

// maxTries bounds how often a merge starts again because trunk has moved.
const maxTries = 5

// Land lands one branch on trunk. It builds and verifies the result away from every checkout, so a failure leaves
// trunk and the checkouts as they were.
func Land(ctx context.Context, w *workspace.Workspace, branch string, req Request) (Merged, error) {
	if req.Forecast == nil {
		turn, err := waitTurn(ctx, w)
		if err != nil {
			return Merged{Branch: branch}, err
		}
		defer turn.End()
	}
	for try := 1; ; try++ {
		l := &landing{Request: req, w: w, repo: w.Repo, Merged: Merged{Branch: branch}}
		err := l.run(ctx)
		if l.mustJudgeAgain(err) {
			req.Series = nil
			continue
		}
		if !errors.Is(err, swap.ErrMoved) || try >= maxTries {
			return l.Merged, l.explainConflict(err)
		}
	}
}

func waitTurn(ctx context.Context, w *workspace.Workspace) (*state.Turn, error) {
	return w.State.WaitTurn(ctx, state.MergeQueue, func() { w.Log.Info("Waiting for another merge to finish") })
}

// landing is one try at a merge.
type landing struct {
	Request
	Merged
	stack
	w *workspace.Workspace
	// repo writes its objects to a temporary folder in a dry run.
	repo     *git.Repo
	view     *view.View
	branches *trunk.Branches
	policy   git.MergePolicy
	// hooks are the git hooks of trunk's checkout.
	hooks    git.Hooks
	family   *lineage.Family
	replayer *git.Replayer
	// replayed is set if the branch's commits were rebased.
	replayed git.Replayed
	// onto is the commit that the branch lands on.
	onto string
	// forks are the merge bases of onto and the branch. Git walks all of trunk's newer commits to find them, so
	// later steps use these in place of onto.
	forks []string
	style style
	// trustsSeries is set if the branch was not judged again, because the Series had found it unlanded.
	trustsSeries bool
	// unread is set if the branch has unread code.
	unread bool
	// ranCommitHooks is set once git's commit hooks have run for the new commit.
	ranCommitHooks bool
	// built is the commit that trunk is to move to.
	built string
	// batch, if set, verifies that commit and moves trunk. The landing only builds it.
	batch *batch
}

func (l *landing) isForecast() bool { return l.Forecast != nil }

// landedJudge returns the judge of what has landed. In a dry run it does not write its cache.
func (l *landing) landedJudge() landed.Judge {
	judge := l.branches.CachingJudge()
	judge.ReadOnly = l.isForecast()
	return judge
}

// run makes one try: it checks the branch, builds and verifies the new commit, and moves trunk.
func (l *landing) run(ctx context.Context) (err error) {
	if err := l.load(ctx); err != nil {
		return err
	}
	if err := l.checkCanLand(ctx); err != nil {
		return err
	}
	if err := l.findWhatToMerge(ctx); err != nil || l.Already {
		return err
	}
	if len(l.forks) == 0 {
		return trunk.NoSharedHistory(l.Branch, l.Trunk)
	}
	if err := l.warnOfClaimedFiles(ctx); err != nil {
		return err
	}
	if err := l.loadGitSettings(ctx); err != nil {
		return err
	}
	if l.style, err = l.chooseStyle(ctx); err != nil {
		return err
	}
	if err := l.checkNothingLeftOut(ctx); err != nil {
		return err
	}
	if err := l.refuseDropped(ctx); err != nil {
		return err
	}
	if err := l.refuseUnread(ctx); err != nil {
		return err
	}
	l.replayer = l.repo.NewReplayer(l.onto)
	defer l.replayer.Close()
	if l.built, err = l.build(ctx); err != nil {
		return err
	}
	if l.batch != nil {
		return l.checkCanAdvance(ctx, l.built)
	}
	if l.isForecast() {
		l.How = string(l.style)
		return l.forecastAdvance(ctx, l.built)
	}
	// Someone may have edited the worktree while verify or the commit hooks ran.
	if l.Verify != "" || l.ranCommitHooks {
		if err := l.checkCanLand(ctx); err != nil {
			return err
		}
	}
	ranHooks, err := l.advance(ctx, l.built)
	if err != nil {
		return err
	}
	if ranHooks {
		if err := l.checkStillOnTrunk(ctx); err != nil {
			return err
		}
	}
	l.noteLanded(ctx)
	return nil
}

// noteLanded does what is left once trunk has the commit that was built.
func (l *landing) noteLanded(ctx context.Context) {
	l.Series.noteTrunk(l.onto, l.built)
	l.Commit = l.built
	l.How = string(l.style) + " as " + text.ShortID(l.built)
	if l.style == fastForward {
		l.How = string(l.style) + " to " + text.ShortID(l.built)
	}
	if err := l.replayer.CopyNotes(context.WithoutCancel(ctx), l.replayed); err != nil {
		l.w.Log.Warn("the commits' notes were not copied: " + err.Error())
	}
	l.recordLanding(context.WithoutCancel(ctx))
}

// load reads the repository, and finds the branch's tip and the commit that it lands on.
func (l *landing) load(ctx context.Context) (err error) {
	if l.view, err = txn.LoadToChange(ctx, l.w, l.isForecast()); err != nil {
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
	l.Task = l.branches.Record(l.Branch).Task
	target := l.view.TargetOfBranch(l.Branch)
	if target.Tree != nil {
		l.Worktree = target.Tree.Path
	}
	if err := checkMergeable(target, l.Branch, l.Trunk); err != nil {
		return err
	}
	start, err := l.branches.Start(ctx)
	l.onto = cmp.Or(l.batch.top(), start.Commit)
	if l.isForecast() {
		l.repo = l.Forecast.quarantine.Repo
		l.onto = cmp.Or(l.Forecast.trunk, l.onto)
	}
	if err != nil {
		return err
	}
	l.forks, err = l.repo.MergeBases(ctx, l.onto, l.Tip)
	return err
}

// loadGitSettings reads the git settings and hooks that would apply to a merge in trunk's checkout.
func (l *landing) loadGitSettings(ctx context.Context) error {
	tree, err := l.view.CheckoutOn(l.Trunk)
	if err != nil {
		return err
	}
	g := l.repo.Git
	if tree != nil && l.view.CheckUsable(tree) == nil {
		g = g.In(tree.Path)
	}
	if l.policy, err = g.MergePolicy(ctx, l.Trunk); err != nil {
		return fmt.Errorf("read git's settings for a merge: %w", err)
	}
	l.hooks, err = g.Hooks(ctx)
	return err
}

// findWhatToMerge finds out whether there is anything to merge, and what the branch is stacked on.
func (l *landing) findWhatToMerge(ctx context.Context) error {
	subject := l.branches.Subject(l.Branch)
	own, fork := l.judge(ctx, subject)
	switch {
	case own.State == landed.Landed:
		l.Already = true
		l.How = own.Proof
		l.Commit = l.Tip
	case own.State == landed.New && own.Ahead == 0:
		l.Already = true
		l.Empty = true
		l.How = "no commits"
	case l.isForecast() && (slices.Contains(l.Forecast.carried, l.Branch) || l.Forecast.contains(ctx, l.Tip)):
		l.Already = true
		l.How = "it comes with an earlier branch"
	case fork.State == landed.Landed || l.isForecast() && slices.Contains(l.Forecast.tips, subject.Fork):
		if err := l.skipLandedFork(ctx, subject.Fork); err != nil {
			return err
		}
	}
	if l.Already {
		return nil
	}
	if err := l.checkIndependent(ctx); err != nil {
		return err
	}
	l.family = lineage.NewIn(l.repo, l.view, l.branches)
	if err := l.family.CheckRecords(l.Branch); err != nil {
		return err
	}
	return l.findEndedParent(ctx)
}

// explainConflict describes a conflict, and returns any other error as it is.
func (l *landing) explainConflict(err error) error {
	conflict, conflicts := errors.AsType[*git.Conflict](err)
	if !conflicts {
		return err
	}
	return problem.New(problem.Failed, problem.Conflict, "%s conflicts with %s in %s", l.Branch, l.Trunk, strings.Join(conflict.Files, ", ")).
		Hint(HintsToResolve(l.view, l.branches, l.Branch)...)
}
