package app

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// refreshShared fetches the shared claims, if the caller or the configuration asks for a fetch.
// If only the configuration asks, a failure is a warning, so that offline work can go on.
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

// sendUnlessDry publishes the claims that a command has changed. A dry run has changed none.
func sendUnlessDry(ctx context.Context, w *workspace.Workspace, dryRun bool) {
	if !dryRun {
		share.Send(ctx, w)
	}
}

// sendAfterClaim withdraws a claim that the remote granted and that then failed on this machine.
// If the remote caused the failure, it is not tried a second time.
func sendAfterClaim(ctx context.Context, w *workspace.Workspace, req ClaimRequest, failure error) {
	unreachable := slices.ContainsFunc([]problem.Code{problem.Network, problem.RefRefused, problem.ReadOnly, problem.SharedDamaged, problem.BadConfig},
		func(code problem.Code) bool { return problem.Is(failure, code) })
	if failure != nil && !unreachable && !req.Offline {
		share.Send(ctx, w)
	}
}

// refreshSharedOrWarn exchanges the shared claims after a command that has reached the remote for another purpose.
func refreshSharedOrWarn(ctx context.Context, w *workspace.Workspace, dryRun bool) {
	if dryRun || ctx.Err() != nil {
		return
	}
	if err := share.Refresh(ctx, w); err != nil {
		w.Log.Warn(problem.Summary(err))
	}
}
