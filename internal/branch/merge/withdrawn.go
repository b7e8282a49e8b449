package merge

import (
	"context"

	"github.com/activework/activework/internal/branch/lineage"
)

// warnOfWithdrawn warns of commits that would land although someone has removed them from the remote branch or the
// remote's trunk. The warning is only advice, so errors are ignored.
func (l *landing) warnOfWithdrawn(ctx context.Context, family *lineage.Family) {
	family = family.In(l.repo)
	if rewrite, err := family.RewriteOf(ctx, family.RemoteBranchOf(l.Branch)); err == nil {
		if withdrawn, _ := family.Withdrawn(ctx, rewrite, l.Branch, l.Tip); len(withdrawn.Commits) > 0 {
			l.w.Log.Warn(withdrawn.String())
		}
	}
	if purge, err := family.PurgeOfTrunk(ctx); err == nil {
		if purged, _ := family.Purged(ctx, purge, l.Branch, l.Tip); len(purged.Commits) > 0 {
			l.w.Log.Warn(purged.String())
		}
	}
}
