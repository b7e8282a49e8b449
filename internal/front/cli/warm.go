package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) warmCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "warm",
		Short: "Make the spare checkouts that new worktrees start from, and wait for them",
		Long: `Make the spare checkouts that new worktrees start from, and wait for them.

The setting "spares" says how many. Each has hooks.prepare already run. Those
that are out of date or too many are deleted.`,
		Args: cobra.NoArgs,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error {
			warmed, err := session.Warm(ctx)
			present(c, warmed, func(warmed *api.Warmed) { c.say(text.Count(warmed.Spares, "spare") + " ready") })
			if err == nil && warmed.Spares == 0 {
				c.Info("To keep one ready, add to " + config.FileName + ": spares: 1")
			}
			return err
		}),
	}
}
