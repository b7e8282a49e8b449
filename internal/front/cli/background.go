package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/shell"
)

// ReapCommand is the hidden command that deletes files in the background.
const ReapCommand = "__activework-reap"

func (c *invocation) reapCommand() *cobra.Command {
	cmd := &cobra.Command{Use: ReapCommand, Hidden: true}
	trustedPrepare := cmd.Flags().String(fillFlag, "", "")
	cmd.RunE = c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error {
		if cmd.Flags().Changed(fillFlag) {
			return session.FillSpares(ctx, *trustedPrepare)
		}
		return session.Reap(ctx)
	})
	return cmd
}

// tidyCommand is what the shell integration runs once it has left a husk.
func (c *invocation) tidyCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "__tidy",
		Hidden: true,
		RunE:   c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error { return session.Tidy(ctx) }),
	}
}

// fillFlag makes ReapCommand fill the spares. It is a flag because ReapCommand is the only
// hidden command that a magefile can run. Its value is the prepare command that the caller trusted.
const fillFlag = "fill-spares"

func startFiller(root, trustedPrepare string) error {
	return shell.Detach(ReapCommand, "--"+fillFlag+"="+trustedPrepare, "-C", root)
}
