package claim

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// ReserveRenamed asks the remote for a claim under its new name, if claims are shared. The caller must call done after
// it has tried to write the claim, whether or not that worked.
func ReserveRenamed(ctx context.Context, w *workspace.Workspace, renamed claimfile.Claim) (done func(), err error) {
	if !w.SharesClaims() || !share.IsShared(renamed.ID) {
		return func() {}, nil
	}
	reservation, err := share.Ask(ctx, w, share.Want{Entry: board.NewEntry(renamed, board.Holder{})})
	if err != nil {
		return nil, fmt.Errorf("claims are shared, and the name %s could not be reserved: %w", renamed.ID, err)
	}
	if reservation.Granted {
		return reservation.Close, nil
	}
	reservation.Close()
	refusal := problem.New(problem.Refused, problem.Claimed, "The name %s was not granted", renamed.ID)
	for _, rival := range reservation.Rivals {
		theirs := rival.Claim()
		refusal.Detail("claimed", fmt.Sprintf("%s is held by %s", renamed.Conflict(theirs), guard.Holder(theirs)))
	}
	return nil, refusal.Hint(problem.Run("see what is free", "status", "--fetch"))
}
