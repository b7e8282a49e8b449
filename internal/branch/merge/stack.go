package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// stack describes the other branches' work that a branch is built on.
type stack struct {
	// stackedOn is the commit at which the branch's own work starts. It is set only if the commits up to there are
	// not on trunk, and must not land with the branch.
	stackedOn string
	// stackHasLanded is set if trunk has the work of stackedOn in another form, such as a squash.
	stackHasLanded bool
	// carried lists the parent branches whose commits all land with the branch.
	carried []string
}

// findEndedParent walks from the branch down through its parents. It stops at the first parent that has landed,
// was deleted, or has dropped the commit that its child is built on. Only the work above that commit is to land.
func (l *landing) findEndedParent(ctx context.Context) error {
	family := l.family
	var passed []string
	for child, tip := l.Branch, l.Tip; !slices.Contains(passed, child); {
		passed = append(passed, child)
		footing := family.Footing(child)
		if family.RecordedParent(child) == "" && footing.StoodOn == "" || footing.Parent.Pin.Commit != "" {
			return nil
		}
		work, err := family.WorkOf(ctx, child, tip)
		if err != nil || work.Fork == "" {
			return err
		}
		if l.isForecast() && l.Forecast.contains(ctx, work.Fork) {
			return nil
		}
		if top := l.batch.top(); top != "" {
			if inBatch, err := l.repo.IsAncestor(ctx, work.Fork, top); inBatch || err != nil {
				return err
			}
		}
		parent := family.Parent(ctx, child)
		parentsTip, err := family.NewestTip(ctx, parent)
		if err != nil {
			return err
		}
		stale, err := family.Graph.Beyond(ctx, work.Fork, parentsTip)
		if err != nil {
			return err
		}
		if len(stale) > 0 {
			return l.leaveOutParent(ctx, child, work, parentsTip)
		}
		l.w.Log.Warn(fmt.Sprintf("%s is stacked on %s, whose commits land with it", child, parent))
		if family.Tip(parent) == work.Fork && !family.Protected(parent) {
			l.carried = append(l.carried, parent)
		}
		child, tip = parent, work.Fork
	}
	return nil
}

// leaveOutParent is for a branch that stands on commits which its parent no longer has. ParentsTip is "" if the
// parent has landed or is gone. It names the commits whose changes do not land, or asks what is to become of them.
func (l *landing) leaveOutParent(ctx context.Context, child string, work lineage.Work, parentsTip string) error {
	family := l.family
	l.skipCommitsUpTo(ctx, work.Fork)
	if l.stackHasLanded || l.isForecast() && slices.Contains(l.Forecast.tips, work.Fork) {
		return nil
	}
	leftOut, err := family.LeftOut(ctx, work, cmp.Or(parentsTip, l.onto))
	if err != nil || len(leftOut.Lost) == 0 {
		return err
	}
	if parent := family.Parent(ctx, child); leftOut.MovedBack && parent != "" && parent == family.RecordedParent(child) {
		return family.RefuseMovedBack(child, parent, leftOut.Lost)
	}
	l.w.Log.Warn(fmt.Sprintf("%s stands on %s that no parent of it has any more, which will not land: %s", child, text.Count(len(leftOut.Lost), "commit"), lineage.Describe(leftOut.Lost)))
	return nil
}

func (l *landing) skipCommitsUpTo(ctx context.Context, fork string) {
	if fork != l.stackedOn {
		l.stackedOn = fork
		l.stackHasLanded = l.landedJudge().VerdictOnCommit(ctx, fork).State == landed.Landed
	}
}

// skipLandedFork is for a branch whose fork has landed. It sets stackedOn if the fork's work reached trunk as other
// commits, and the branch is still built on the fork.
func (l *landing) skipLandedFork(ctx context.Context, fork string) error {
	onTrunk, err := l.repo.IsAncestor(ctx, fork, l.onto)
	if err != nil || onTrunk {
		return err
	}
	stacked, err := l.repo.IsAncestor(ctx, fork, l.Tip)
	if stacked {
		l.stackedOn = fork
		l.stackHasLanded = true
	}
	return err
}

// keepsHistory reports whether the branch's commits become trunk's as they are.
func (l *landing) keepsHistory() bool { return l.style == fastForward || l.style == mergeCommit }

// checkNothingLeftOut calls lineage.CheckNothingLeftOut if the branch's commits would become trunk's.
func (l *landing) checkNothingLeftOut(ctx context.Context) error {
	if !l.keepsHistory() {
		return nil
	}
	landsOn := l.onto
	if len(l.forks) == 1 {
		landsOn = l.forks[0]
	}
	return lineage.CheckNothingLeftOut(ctx, l.repo, l.Branch, l.Tip, landsOn, l.hintOtherStyle("squash it", "--squash"))
}

// recordLanding records that branches have landed, in the cases where their content will not show it.
func (l *landing) recordLanding(ctx context.Context) {
	if l.keepsHistory() {
		return
	}
	branches := l.carried
	if l.stackedOn != "" || len(l.branches.Subject(l.Branch).MeantFor) > 0 {
		branches = append(branches, l.Branch)
	}
	for _, branch := range branches {
		record := l.branches.Record(branch)
		record.Landing = state.Landing{Tip: l.branches.Tip(branch), Commit: l.Commit, How: l.How}
		if err := txn.SaveBranch(ctx, l.w, branch, record); err != nil {
			l.w.Log.Warn(fmt.Sprintf("%s has landed, but may be shown as unlanded: %v", branch, err))
		}
	}
}

// ourSide returns the commit to use as trunk's side of the merge. For a stacked branch, that is a stand-in with
// trunk's files and with stackedOn as a second parent. Otherwise git would merge from an older fork, and bring
// back whatever the branch removed from its parent's squashed work.
func (l *landing) ourSide(ctx context.Context) (string, error) {
	if l.stackedOn == "" {
		return l.onto, nil
	}
	return l.repo.ScratchCommit(ctx, l.onto+"^{tree}", l.onto, l.stackedOn)
}

// avoidHiddenRevert switches to a rebase if a parent's work is being left out. A merge commit would put the
// parent's commits in trunk's history without their changes, and no later merge would bring those changes.
func (l *landing) avoidHiddenRevert(ctx context.Context, ours string) error {
	if l.style != mergeCommit || l.stackedOn == "" || l.stackHasLanded {
		return nil
	}
	tree, err := l.replayer.Merge(ctx, ours, l.Tip)
	if err != nil {
		return err
	}
	if plain, err := l.isPlainMerge(ctx, tree); plain || err != nil {
		return err
	}
	if l.policy.NoFastForward {
		return problem.New(problem.Failed, problem.Policy, "%s stands on commits that its parent no longer has, so it must be rebased, and git's settings ask for a merge commit", l.Branch).
			Hint(problem.RunOn("first", "sync", l.view.NameOfBranch(l.Branch)), l.hintOtherStyle("or rebase it", "--rebase"))
	}
	l.style = rebase
	return nil
}

// isPlainMerge reports whether git merge would give this tree.
func (l *landing) isPlainMerge(ctx context.Context, tree string) (bool, error) {
	plain, err := l.replayer.Merge(ctx, l.onto, l.Tip)
	if _, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		return false, nil
	}
	return plain == tree, err
}

// warnIfUnlikeGitMerge warns if a stacked branch lands with other files than git merge would give.
func (l *landing) warnIfUnlikeGitMerge(ctx context.Context, tree string) error {
	if l.stackedOn == "" {
		return nil
	}
	plain, err := l.isPlainMerge(ctx, tree)
	if err != nil {
		return err
	}
	if !plain {
		l.w.Log.Warn(fmt.Sprintf("%s started from work that has been squashed, amended or deleted since, so only its own changes are merged; git merge would give other files", l.Branch))
	}
	return nil
}
