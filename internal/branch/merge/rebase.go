package merge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// buildRebase replays the branch's commits on trunk.
func (l *landing) buildRebase(ctx context.Context, ours string) (string, error) {
	own, err := l.repo.Picks(ctx, l.Tip, l.onto, cmp.Or(l.stackedOn, l.onto))
	if err != nil {
		return "", err
	}
	if l.replayed, err = l.replayer.Replay(ctx, l.onto, lineage.WithoutMerges(own)); err != nil {
		return "", err
	}
	if l.replayed.Tip == l.batch.top() {
		return "", errBringsNothing
	}
	if err := l.compareWithMerge(ctx, ours, l.replayed.Tip); err != nil {
		return "", err
	}
	return l.replayed.Tip, l.verifyInScratch(ctx, l.replayed.Tip)
}

// compareWithMerge refuses a rebase whose files differ from those of a merge. That happens because a rebase leaves
// out merge commits, and so loses whatever was edited in them.
func (l *landing) compareWithMerge(ctx context.Context, ours, rebased string) error {
	tree, err := l.replayer.Merge(ctx, ours, l.Tip)
	conflict, conflicts := errors.AsType[*git.Conflict](err)
	if err != nil && !conflicts {
		return err
	}
	merged, err := l.repo.ScratchCommit(ctx, tree)
	if err != nil {
		return err
	}
	changes, err := l.repo.Changes(ctx, merged, rebased)
	if err != nil {
		return err
	}
	var differing []string
	for _, change := range changes {
		if !conflicts || !slices.Contains(conflict.Files, change.Path) {
			differing = append(differing, change.Path)
		}
	}
	if len(differing) > 0 {
		failure := problem.New(problem.Failed, problem.Conflict, "a rebase of %s would not give what a merge gives, in %s: a rebase drops what was edited in a merge commit",
			l.Branch, text.FirstFew(differing))
		if !l.Rebase { // The rebase was our choice, because a merge commit was ruled out.
			return failure.Hint(l.hintOtherStyle("squash it", "--squash"))
		}
		return failure.Hint(l.hintOtherStyle("merge it"), l.hintOtherStyle("or squash it", "--squash"))
	}
	if conflicts {
		l.w.Log.Warn(fmt.Sprintf("a merge of %s would have conflicts in %s, which its rebase does not", l.Branch, text.FirstFew(conflict.Files)))
		return nil
	}
	return l.warnIfUnlikeGitMerge(ctx, tree)
}
