package lineage

import (
	"context"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// LeftOutTrailer marks a merge commit that takes a parent's work out of a branch. That work's commits stay in the
// branch's history, so once that is trunk's, git counts them as merged, and no merge would bring their changes.
const LeftOutTrailer = "Leaves-out: "

// LeavesOut reports whether a branch that stands on fork loses work if it moves to onto. After a conflict, onto counts as having newer work.
func (f *Family) LeavesOut(ctx context.Context, fork, onto string) (bool, error) {
	merged, own, err := f.tryMerge(ctx, onto, fork)
	return merged != "" && merged != own, err
}

// DroppedBy returns the commit of a parent that a branch stands on, if that has work which the parent has since lost. Otherwise it is "".
func (f *Family) DroppedBy(ctx context.Context, parent, branch string) (string, error) {
	onto, err := f.Newest(ctx, parent)
	if err != nil {
		return "", err
	}
	tip := f.Tip(branch)
	fork, err := f.Fork(ctx, f.repo, branch, tip, onto)
	if err != nil || fork == "" {
		return "", err
	}
	if merge, err := f.repo.NewestWithLine(ctx, tip, onto, LeftOutTrailer+fork); merge != "" || err != nil { // A sync has dealt with it.
		return "", err
	}
	if leavesOut, err := f.LeavesOut(ctx, fork, onto); !leavesOut {
		return "", err
	}
	return fork, nil
}

// CheckNothingLeftOut refuses to give onto the commits of a branch from which a sync's
// merge has taken a parent's work. Squash is the command that lands it without them.
func CheckNothingLeftOut(ctx context.Context, repo *git.Repo, branch, tip, onto string, squash problem.Hint) error {
	merge, err := repo.NewestWithLine(ctx, tip, onto, LeftOutTrailer)
	if err != nil || merge == "" {
		return err
	}
	return problem.New(problem.Failed, problem.Conflict, "%s has commits of a parent whose work %s took out, and after a merge git would count that work as landed", branch, text.Short(merge)).
		Hint(squash)
}
