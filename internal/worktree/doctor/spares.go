package doctor

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/warm"
)

// checkSpares reports the disk space that spares take, the spares that were kept, and the last failure
// to make one.
func (d *diagnosis) checkSpares(ctx context.Context) error {
	pool := d.Workspace.Spares()
	spares, err := pool.List()
	if err != nil {
		return err
	}
	var ready int
	var size int64
	for _, s := range spares {
		size += s.Size()
		switch {
		case !s.Ready():
		case s.Intact():
			ready++
		default:
			s.Kept = s.ReasonToKeep(ctx)
		}
		if s.Kept != nil && disk.Exists(s.Path()) {
			d.note(SpareKept, "The spare %s is neither used nor deleted, because %s", s.Path(), s.Kept.Detail).hint(warm.DeleteHint(s))
		}
	}
	if len(spares) > 0 {
		d.note(Spares, "Spares take %s: %s, %d ready", humanize.Bytes(uint64(size)), text.Count(len(spares), "checkout"), ready)
	}
	if failure := pool.LastFailure(); failure.Message != "" {
		d.note(SpareFailed, "Spares: %s", failure.Message).hint(problem.Run("try again", "warm"))
	}
	return nil
}
