package merge

import (
	"cmp"
	"context"
	"fmt"
)

// build makes and verifies the commit that lands the branch. A dry run makes a stand-in with the same files.
func (l *landing) build(ctx context.Context) (string, error) {
	if l.style == fastForward {
		return l.Tip, l.verifyInScratch(ctx, l.Tip)
	}
	ours, err := l.ourSide(ctx)
	if err != nil {
		return "", err
	}
	if err := l.avoidHiddenRevert(ctx, ours); err != nil {
		return "", err
	}
	if l.style == rebase {
		return l.buildRebase(ctx, ours)
	}
	if l.needsCheckout() && !l.isForecast() {
		return l.buildInCheckout(ctx, ours)
	}
	if l.isForecast() && l.policy.Options != "" {
		l.w.Log.Warn("a dry run does not apply the strategy in branch." + l.Trunk + ".mergeOptions")
	}
	if l.stackedOn == "" { // With the forks as its parents, the stand-in gives the same merge without the walk.
		if ours, err = l.repo.ScratchCommit(ctx, l.onto+"^{tree}", l.forks...); err != nil {
			return "", err
		}
	}
	tree, err := l.replayer.Merge(ctx, ours, l.Tip)
	if err != nil {
		return "", err
	}
	if err := cmp.Or(l.checkBringsSomething(ctx, tree), l.warnIfUnlikeGitMerge(ctx, tree)); err != nil {
		return "", err
	}
	if l.isForecast() {
		return l.repo.ScratchCommit(ctx, tree, l.parents()...)
	}
	commit, err := l.prepareCommit(ctx, l.repo.Git)
	if err != nil {
		return "", err
	}
	commit.Tree = tree
	made, err := l.repo.CommitTree(ctx, commit)
	if err != nil {
		return "", fmt.Errorf("commit the merge of %s: %w", l.Branch, err)
	}
	return made, l.verifyInScratch(ctx, made)
}

func (l *landing) parents() []string {
	if l.style == squash {
		return []string{l.onto}
	}
	return []string{l.onto, l.Tip}
}

// verifyInScratch runs the verify command, if there is one, on a commit that was made without a checkout.
func (l *landing) verifyInScratch(ctx context.Context, commit string) error {
	if l.Verify == "" || l.isForecast() || l.batch != nil {
		return nil
	}
	return l.runVerify(ctx, commit)
}

func (l *landing) runVerify(ctx context.Context, commit string) error {
	return l.inScratch(ctx, commit, func(s *mergeWorktree) error { return s.Verify(ctx, l.Verify) })
}
