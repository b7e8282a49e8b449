package lineage

import (
	"context"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// LeftOutTrailer marks a merge commit that takes a parent's work out of a branch. The parent's commits stay in the
// branch's history. If that history became trunk's, git would count those commits as merged, and no later merge
// would bring their changes.
const LeftOutTrailer = "Leaves-out: "

// LeavesOut reports whether a branch loses work by moving from fork to onto. If the two commits conflict, onto
// counts as the newer version of that work, and the answer is no.
func (f *Family) LeavesOut(ctx context.Context, fork, onto string) (bool, error) {
	merged, own, err := f.tryMerge(ctx, onto, fork)
	return merged != "" && merged != own, err
}

// DroppedBy returns the parent's commit that a branch is built on, if the parent has since dropped some of that
// commit's work. Otherwise it returns "".
func (f *Family) DroppedBy(ctx context.Context, parent, branch string) (string, error) {
	onto, err := f.NewestTip(ctx, parent)
	if err != nil {
		return "", err
	}
	tip := f.Tip(branch)
	fork, err := f.Fork(ctx, f.repo, branch, tip, onto)
	if err != nil || fork == "" {
		return "", err
	}
	if merge, err := f.repo.NewestMergeWithLine(ctx, tip, onto, LeftOutTrailer+fork); merge != "" || err != nil { // A sync has dealt with it.
		return "", err
	}
	if leavesOut, err := f.LeavesOut(ctx, fork, onto); !leavesOut {
		return "", err
	}
	return fork, nil
}

// CheckNothingLeftOut refuses a branch that has a merge commit with LeftOutTrailer, since its history must not
// become part of onto. Squash is the command that lands the branch without its history.
func CheckNothingLeftOut(ctx context.Context, repo *git.Repo, branch, tip, onto string, squash problem.Hint) error {
	merge, err := repo.NewestMergeWithLine(ctx, tip, onto, LeftOutTrailer)
	if err != nil || merge == "" {
		return err
	}
	return problem.New(problem.Failed, problem.Conflict, "%s has commits of a parent whose work %s took out, and after a merge git would count that work as landed", branch, text.ShortID(merge)).
		Hint(squash)
}
