package checkpoint

import (
	"time"

	"github.com/activework/activework/internal/repo/state"
)

// followRenames gives the branch of a state that was saved at some time the name that it has now. The files of a
// paused operation name the branch too, so such a state keeps the old name.
func (s *State) followRenames(checkout Checkout, saved time.Time) {
	if checkout.Main || s.Paused.Name != "" {
		return
	}
	stored, _ := state.LoadWorktree(checkout.Admin) // Doctor reports a record that cannot be read.
	for _, rename := range stored.Renames {
		if s.Branch == rename.From && saved.Before(rename.At) {
			s.Branch = rename.To
		}
	}
}
