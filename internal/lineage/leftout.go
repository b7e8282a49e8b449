package lineage

import (
	"context"

	"github.com/activework/activework/internal/git"
)

// LeftOutTrailer marks a merge commit that takes a parent's work out of a branch. That work's commits stay in the
// branch's history, so once that is trunk's, git counts them as merged, and no merge would bring their changes.
const LeftOutTrailer = "Leaves-out: "

// LeavesOut reports whether a branch that stands on fork loses work if it moves to onto. After a conflict, onto counts as having newer work.
func (f *Family) LeavesOut(ctx context.Context, fork, onto string) (bool, error) {
	trials, err := f.repo.TryMerges(ctx, []git.Span{{From: onto, To: fork}, {From: onto, To: onto}})
	if err != nil {
		return false, err
	}
	return trials[0].Tree != "" && trials[0].Tree != trials[1].Tree, nil
}
