package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) checkCommand() *cobra.Command {
	var req app.CheckRequest
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Say whether you may change some paths, and exit 3 if not",
		Long: `Say whether you may change some paths, and exit 3 if not.

It refuses a path in another owner's worktree, one that another claim's files
cover, and with protect_main one in the main checkout. A path need not exist.`,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Paths = args
			req.Index = c.env.Getenv("GIT_INDEX_FILE")
			checked, err := session.Check(ctx, req)
			present(c, checked, func(*api.Checked) {}) // A commit hook is silent, and a refusal says it all.
			return err
		}),
	}
	cmd.Flags().BoolVar(&req.Staged, "staged", false, "check what a commit here would change")
	return cmd
}
