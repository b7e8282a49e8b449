package app

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// refreshShared fetches the shared claims, if the caller or the configuration asks for a fetch.
// A standing setting must not stop offline work.
func refreshShared(ctx context.Context, w *workspace.Workspace, asked bool) error {
	if !asked && !w.Config.Fetch {
		return nil
	}
	err := share.Refresh(ctx, w)
	if err != nil && !asked && ctx.Err() == nil {
		w.Log.Warn(problem.Summary(err))
		return nil
	}
	return err
}

// sendUnlessDry publishes what a command has changed, which one that is a dry run has not.
func sendUnlessDry(ctx context.Context, w *workspace.Workspace, dryRun bool) {
	if !dryRun {
		share.Send(ctx, w)
	}
}

// sendAfterClaim gives back what the remote has granted, if the claim has then failed here. If the
// remote itself was the trouble, it is not waited for a second time.
func sendAfterClaim(ctx context.Context, w *workspace.Workspace, req ClaimRequest, failure error) {
	unreachable := slices.ContainsFunc([]problem.Code{problem.Network, problem.RefRefused, problem.ReadOnly, problem.SharedDamaged, problem.BadConfig},
		func(code problem.Code) bool { return problem.Is(failure, code) })
	if failure != nil && !unreachable && !req.Offline {
		share.Send(ctx, w)
	}
}

// refreshAlongTheWay exchanges the shared claims after a command that has reached the remote for another purpose.
func refreshAlongTheWay(ctx context.Context, w *workspace.Workspace, dryRun bool) {
	if dryRun || ctx.Err() != nil {
		return
	}
	if err := share.Refresh(ctx, w); err != nil {
		w.Log.Warn(problem.Summary(err))
	}
}
