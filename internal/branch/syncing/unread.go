package syncing

import (
	"context"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/git"
)

// hasUnread calls lineage.HasUnread. A dry run skips the check: it runs no hook, and its
// commits are not in the repository.
func (j *job) hasUnread(ctx context.Context, commits ...string) (bool, error) {
	if j.r.DryRun {
		return false, nil
	}
	return lineage.HasUnread(ctx, j.r.w, commits...)
}

// vouchForRebased marks the commits that were just rebased as vouched for, if the originals were.
func (j *job) vouchForRebased(ctx context.Context, onto string, originals []git.Commit) error {
	if len(originals) == 0 {
		return nil
	}
	if unread, err := j.hasUnread(ctx, j.tip); !unread || err != nil {
		return err
	}
	var ids []string
	for _, commit := range originals {
		ids = append(ids, commit.OID)
	}
	if unread, err := j.hasUnread(ctx, ids...); unread || err != nil {
		return err
	}
	return txn.VouchForCopies(ctx, j.r.w, onto, j.tip)
}
