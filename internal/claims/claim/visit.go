package claim

import (
	"context"

	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// Arrival is an agent that is at work in a checkout.
type Arrival struct {
	Tree *view.Tree
	// Users are the owner names of the person who started the agent in this checkout. The list is empty if
	// the agent went there by itself.
	Users []string
	// Recheck checks the claims even if this agent has been in the checkout before.
	Recheck bool
}

// Arrive claims a worktree for an agent that is seen there for the first time, unless the worktree has
// a live claim. If that claim belongs to the agent's user, the agent works under it. Anyone else's
// claim is a refusal.
func Arrive(ctx context.Context, v *view.View, arrival Arrival) error {
	w, tree := v.Workspace, arrival.Tree
	visit := state.Visit{Process: w.Agent}
	if earlier, found := state.LoadVisit(tree.Admin, w.Owner); found && earlier.Process.Is(visit.Process) && !arrival.Recheck {
		return nil
	}

	live := view.Select(tree.Claims, func(claim *view.Claim) bool { return !claim.Dead() })
	link, _ := v.Link(tree)
	switch {
	case len(live) == 0 && (tree.Main || tree.Record().Scratch || link != git.Linked):
		return nil
	case len(live) == 0 || v.Owns(live[0]):
		if _, err := OnTree(ctx, w, tree, Request{Offline: true}); err != nil {
			return err
		}
		share.SendLater(ctx, w)
	case v.CallerMayUse(live[0]) || v.BelongsToAny(live[0], arrival.Users):
		visit.Under = live[0].Owner
	default:
		return problem.New(problem.Refused, problem.Claimed, "%s is already claimed by %s", live[0].ID, v.WhoHolds(live[0])).
			Detail("owner", guard.Holder(live[0].Claim))
	}
	return state.SaveVisit(tree.Admin, w.Owner, visit)
}
