package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/config"
)

func (c *invocation) trustCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Allow the commands in .activework.yaml to run",
		Long: `Allow the commands in .activework.yaml to run.

It records their hashes in your configuration folder, for this clone only. A
command that changes must be trusted again.`,
		Args: cobra.NoArgs,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error {
			trusted, err := session.Trust(ctx)
			present(c, trusted, c.showTrusted)
			return err
		}),
	}
}

func (c *invocation) showTrusted(answer *api.Trusted) {
	for _, setting := range answer.Trusted {
		c.say("Trusted " + setting.Key + ": " + setting.Command)
	}
	if len(answer.Trusted) == 0 {
		c.say("Nothing to trust: " + config.FileName + " has no commands")
	}
}
