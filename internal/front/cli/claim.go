package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) claimCommand() *cobra.Command {
	var req app.ClaimRequest
	cmd := &cobra.Command{
		Use:   "claim [NAME]",
		Short: "Claim a worktree, or a name, plan, feature or files without one",
		Long: `Claim a worktree, or a name, plan, feature or files without one.

A claimed worktree is not removed. Repeat the command inside the worktree, or
with the same explicit owner, to update the claim.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			claimed, err := session.Claim(ctx, nameIn(args), req)
			present(c, claimed, c.showClaimed)
			return err
		}),
	}
	claimFlags(cmd, &req)
	return cmd
}

func (c *invocation) showClaimed(claimed *api.Claimed) {
	claim := claimed.Claim
	where := cmp.Or(c.short(claim.Path), "no worktree yet")
	c.say("Claimed " + claim.ID + " (" + where + ") for " + claim.Owner)
}
