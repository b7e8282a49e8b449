package lineage

import "context"

// LeftOutTrailer marks a merge commit that takes a parent's work out of a branch. That work's commits stay in the
// branch's history, so once that is trunk's, git counts them as merged, and no merge would bring their changes.
const LeftOutTrailer = "Leaves-out: "

// LeavesOut reports whether a branch that stands on fork loses work if it moves to onto. After a conflict, onto counts as having newer work.
func (f *Family) LeavesOut(ctx context.Context, fork, onto string) (bool, error) {
	merged, own, err := f.tryMerge(ctx, onto, fork)
	return merged != "" && merged != own, err
}
