package status

import (
	"time"

	"github.com/activework/activework/internal/worktree/inspect"
)

// LastActive returns when the worktree was last claimed, committed to or edited. It is zero if unknown.
func (w *Worktree) LastActive() time.Time {
	if w.Claim != nil && !w.Claim.LastActive.IsZero() {
		return w.Claim.LastActive
	}
	return inspect.LastChange(w.Tree, w.found, w.Tree.Record().Created)
}
