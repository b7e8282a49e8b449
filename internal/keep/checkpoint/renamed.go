package checkpoint

import (
	"time"

	"github.com/activework/activework/internal/repo/state"
)

// followRenames updates the state's branch name for each rename since the state was saved. A state with a paused
// operation, such as a rebase, keeps the old name, because git's files for that operation have the old name too.
func (s *State) followRenames(checkout Checkout, savedAt time.Time) {
	if checkout.Main || s.Paused.Name != "" {
		return
	}
	stored, _ := state.LoadWorktree(checkout.Admin) // Doctor reports a record that cannot be read.
	for _, rename := range stored.Renames {
		if s.Branch == rename.From && savedAt.Before(rename.At) {
			s.Branch = rename.To
		}
	}
}
