package merge

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/problem"
)

// build makes and verifies the commit that lands the branch. In a dry run, that is one with the same files.
func (l *landing) build(ctx context.Context) (string, error) {
	if l.style == fastForward {
		return l.Tip, l.verifyAlone(ctx, l.Tip)
	}
	merger, err := l.repo.NewMerger(ctx, l.onto)
	if err != nil {
		return "", err
	}
	defer merger.Close()
	l.merger = merger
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
	tree, err := merger.Merge(ctx, ours, l.Tip)
	if err != nil {
		return "", err
	}
	if err := l.remarkOnStack(ctx, tree); err != nil {
		return "", err
	}
	if l.isForecast() {
		return l.repo.Marker(ctx, tree, l.parents()...)
	}
	commit, err := l.describe(ctx, l.repo.Git)
	if err != nil {
		return "", err
	}
	commit.Tree = tree
	made, err := l.repo.CommitTree(ctx, commit)
	if err != nil {
		return "", err
	}
	return made, l.verifyAlone(ctx, made)
}

// ourSide returns trunk as the merge is to see it. If the branch is stacked on work
// that was squashed, merging from the older fork would bring back what the branch removed from that work.
func (l *landing) ourSide(ctx context.Context) (string, error) {
	if l.stackedOn == "" {
		return l.onto, nil
	}
	return l.repo.Marker(ctx, l.onto+"^{tree}", l.onto, l.stackedOn)
}

// avoidHiddenRevert rebases a branch whose parent's work is left out. A merge commit would put the
// parent's commits in trunk's history without their changes, and no later merge would bring those.
func (l *landing) avoidHiddenRevert(ctx context.Context, ours string) error {
	if l.style != mergeCommit || l.stackedOn == "" || l.stackHasLanded {
		return nil
	}
	tree, err := l.merger.Merge(ctx, ours, l.Tip)
	if err != nil {
		return err
	}
	if plain, err := l.isPlainMerge(ctx, tree); plain || err != nil {
		return err
	}
	if l.policy.NoFastForward {
		return problem.New(problem.Failed, problem.Policy, "%s stands on commits that its parent no longer has, so it must be rebased, and git's settings ask for a merge commit", l.Branch).
			Hint(problem.RunOn("first", "sync", l.snap.NameOfBranch(l.Branch)), l.again("or rebase it", "--rebase"))
	}
	l.style = rebase
	return nil
}

// isPlainMerge reports whether git merge would give this tree.
func (l *landing) isPlainMerge(ctx context.Context, tree string) (bool, error) {
	plain, err := l.merger.Merge(ctx, l.onto, l.Tip)
	if _, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		return false, nil
	}
	return plain == tree, err
}

// remarkOnStack says so if a stacked branch lands with other files than git merge would give.
func (l *landing) remarkOnStack(ctx context.Context, tree string) error {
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

func (l *landing) parents() []string {
	if l.style == squash {
		return []string{l.onto}
	}
	return []string{l.onto, l.Tip}
}

// verifyAlone runs the verify command, if there is one, on a commit that needed no checkout to be made.
func (l *landing) verifyAlone(ctx context.Context, commit string) error {
	if l.Verify == "" || l.isForecast() {
		return nil
	}
	return l.inScratch(ctx, commit, func(s *scratch) error { return s.verify(ctx) })
}
