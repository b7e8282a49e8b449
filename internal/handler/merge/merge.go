// Package merge lands branches on trunk.
package merge

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/journal"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/trunk"
	"github.com/activework/activework/internal/txn"
	"github.com/activework/activework/internal/workspace"
)

// Request adjusts a merge.
type Request struct {
	// With neither Rebase nor Squash, trunk is fast-forwarded or gets a merge commit.
	Rebase, Squash bool
	// Verify is a command that must succeed on the result before trunk moves.
	Verify string
	DryRun bool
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
	// Tip is the commit that was merged.
	Tip string
}

// Resolve returns the branch that a name stands for, if it can be merged.
func Resolve(snap *snapshot.Snapshot, branches *trunk.Branches, name string) (string, error) {
	target, err := snap.Find(name, "merge")
	if err != nil {
		return "", err
	}
	branch := snap.BranchOf(target, branches)
	if branches.Tip(branch) == "" {
		return "", noBranch(name)
	}
	return branch, checkMergeable(snap.TargetOfBranch(branch), branch, branches.Trunk)
}

func noBranch(name string) error {
	return problem.New(problem.Failed, problem.NotFound, "there is no branch to merge for %q", name).Hint(problem.Run("list the worktrees", "status"))
}

func checkMergeable(target snapshot.Target, branch, trunkName string) error {
	running := func(claim *snapshot.Claim) bool { return claim.Run != "" && !claim.Dead() }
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
	if !req.DryRun {
		queue, err := w.State.Queue(ctx, "merge", func() { w.Log.Info("Waiting for another merge to finish") })
		if err != nil {
			return Merged{Branch: branch}, err
		}
		defer queue.Unlock()
	}
	for try := 1; ; try++ {
		l := &landing{Request: req, w: w, Merged: Merged{Branch: branch}}
		err := l.run(ctx)
		if conflict, conflicts := errors.AsType[*git.Conflict](err); conflicts {
			return l.Merged, l.explain(conflict)
		}
		if !errors.Is(err, txn.ErrTrunkMoved) || try == maxTries {
			return l.Merged, err
		}
	}
}

// landing is one try at a merge.
type landing struct {
	Request
	Merged
	w        *workspace.Workspace
	snap     *snapshot.Snapshot
	branches *trunk.Branches
	// stackedOn is the commit that the branch started from, if trunk has its work but not the commit.
	stackedOn string
}

func (l *landing) run(ctx context.Context) error {
	if err := l.load(ctx); err != nil {
		return err
	}
	if err := l.judge(ctx); err != nil || l.Already {
		return err
	}
	onto, err := l.branches.Start(ctx)
	if err != nil {
		return err
	}
	built, err := l.build(ctx, onto.Commit)
	if err != nil {
		return err
	}
	if !l.DryRun {
		if err := l.advance(ctx, built.commit); err != nil {
			return err
		}
	}
	l.How = built.how
	return nil
}

func (l *landing) load(ctx context.Context) (err error) {
	if l.snap, err = txn.RecoverAndLoad(ctx, l.w, l.DryRun); err != nil {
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
	target := l.snap.TargetOfBranch(l.Branch)
	if target.Tree != nil {
		l.Worktree = target.Tree.Path
	}
	return checkMergeable(target, l.Branch, l.Trunk)
}

// judge finds out whether there is anything to merge, and what the branch is stacked on.
func (l *landing) judge(ctx context.Context) error {
	subject := l.branches.Subject(l.Branch, l.snap.OurBranch(ctx, l.Branch))
	verdicts := l.branches.Judge(l.DryRun).Verdicts(ctx, []landed.Branch{subject, {Tip: cmp.Or(subject.Fork, subject.Tip)}})
	own, below := verdicts[0], verdicts[1]
	switch {
	case own.State == landed.Landed:
		l.Already = true
		l.How = own.Proof
	case own.State == landed.New && own.Ahead == 0:
		l.Already = true
		l.Empty = true
		l.How = "no commits"
	case below.State == landed.Landed:
		stacked, err := l.w.Repo.IsAncestor(ctx, subject.Fork, l.Tip)
		if err != nil {
			return err
		}
		if stacked {
			l.stackedOn = subject.Fork
		}
	}
	return nil
}

// advance moves trunk to a commit, and runs git's post-merge hook where trunk is checked out.
func (l *landing) advance(ctx context.Context, commit string) error {
	l.w.Step("verified")
	intent := &journal.AdvanceIntent{Branch: l.Trunk, Old: l.branches.Tip(l.Trunk), New: commit}
	err := txn.Change(ctx, l.w, func(locked context.Context, tx *txn.Tx) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return tx.Advance(locked, intent, "merge "+l.Branch)
	})
	if err != nil || intent.Path == "" {
		return err
	}
	g, done := workspace.Interruptible(ctx, l.w.Repo.In(intent.Path))
	defer done()
	if err := g.PostMerge(ctx); err != nil {
		l.w.Log.Warn("the post-merge hook failed: " + err.Error())
	}
	return nil
}

func (l *landing) explain(conflict *git.Conflict) error {
	return problem.New(problem.Failed, problem.Conflict, "%s conflicts with %s in %s", l.Branch, l.Trunk, strings.Join(conflict.Files, ", ")).
		Hint(l.snap.WorkOn("merge "+l.Trunk+" into it in a worktree", l.Branch, l.branches))
}
