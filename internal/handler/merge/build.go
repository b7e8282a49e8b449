package merge

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/git"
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

// remarkOnStack says so if a stacked branch lands with other files than git merge would give.
func (l *landing) remarkOnStack(ctx context.Context, tree string) error {
	if l.stackedOn == "" {
		return nil
	}
	plain, err := l.merger.Merge(ctx, l.onto, l.Tip)
	if _, conflicts := errors.AsType[*git.Conflict](err); err != nil && !conflicts {
		return err
	}
	if plain != tree {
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
