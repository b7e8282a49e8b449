package syncing

import (
	"context"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/git"
)

// holdsUnread is lineage.HoldsUnread. A dry run asks nothing: it runs no hook, and its commits are under quarantine.
func (j *job) holdsUnread(ctx context.Context, commits ...string) (bool, error) {
	if j.r.DryRun {
		return false, nil
	}
	return lineage.HoldsUnread(ctx, j.r.w, commits...)
}

// keepRead has the copies that were just made on top of onto count as read, if their originals do.
func (j *job) keepRead(ctx context.Context, onto string, originals []git.Commit) error {
	if len(originals) == 0 {
		return nil
	}
	if unread, err := j.holdsUnread(ctx, j.tip); !unread || err != nil {
		return err
	}
	var ids []string
	for _, commit := range originals {
		ids = append(ids, commit.OID)
	}
	if unread, err := j.holdsUnread(ctx, ids...); unread || err != nil {
		return err
	}
	return txn.VouchForCopies(ctx, j.r.w, onto, j.tip)
}
