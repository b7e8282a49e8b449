package view

import (
	"fmt"
	"slices"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/worktree/guard"
)

// Shared is the last copy of the claims that clones share through a remote.
type Shared struct {
	board.Copy
	// Clone is this clone's id, or "" if it has never shared anything.
	Clone string
	// Others lists the claims of the other clones. None has a worktree here.
	Others []*Claim
}

func (v *View) loadShared() error {
	w := v.Workspace
	if !w.SharesClaims() {
		return nil
	}
	last, err := w.Board().Load()
	if err != nil {
		return err
	}
	v.Shared = Shared{Copy: last, Clone: w.Board().CloneID()}
	for _, entry := range last.Board.Claims {
		if entry.Clone != v.Shared.Clone || entry.Clone == "" {
			v.Shared.Others = append(v.Shared.Others, &Claim{Claim: entry.Claim()})
		}
	}
	return nil
}

// EveryonesClaims returns the claims of this clone, and then those of the others.
func (v *View) EveryonesClaims() []*Claim {
	if len(v.Shared.Others) == 0 {
		return v.Claims
	}
	return slices.Concat(v.Claims, v.Shared.Others)
}

// Standing is the state of a claim on the remote. Programs read these values, so never change one.
type Standing string

// The standings.
const (
	Published Standing = "shared"
	// Unshared is waiting to be published. Clashing cannot be published, because another clone's claim conflicts with it.
	Unshared Standing = "unshared"
	Clashing Standing = "clash"
	// TakenOver was ended by force, from another clone.
	TakenOver Standing = "taken"
	// Elsewhere is another clone's.
	Elsewhere Standing = "elsewhere"
)

// StandingOf returns the standing of one of this clone's claims. For TakenOver and Clashing it also says why.
func StandingOf(b board.Board, entry board.Entry) (Standing, string) {
	if taker := b.TakerOf(entry); taker != "" {
		return TakenOver, fmt.Sprintf("%s has ended the claim %s by force", taker, entry.ID)
	}
	if i := b.Find(entry.Clone, entry.ID); i >= 0 && b.Claims[i].SameScope(entry) {
		return Published, ""
	}
	if rivals := b.Rivals(entry); len(rivals) > 0 {
		rival := rivals[0].Claim()
		return Clashing, fmt.Sprintf("%s is claimed by %s (%s)", entry.Claim().Conflict(rival), rival.ID, guard.Holder(rival))
	}
	return Unshared, ""
}
