package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/text"
)

// completeNames offers worktrees and claims for a NAME argument.
func (c *invocation) completeNames(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return c.offer(cmd, args, (*app.Session).Names), cobra.ShellCompDirectiveNoFileComp
}

func (c *invocation) completeRescues(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return c.offer(cmd, args, (*app.Session).RescueNames), cobra.ShellCompDirectiveNoFileComp
}

func (c *invocation) completeTasks(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	return c.offer(cmd, args, (*app.Session).TaskIDs), cobra.ShellCompDirectiveNoFileComp
}

func (c *invocation) offer(cmd *cobra.Command, args []string, names func(*app.Session, context.Context) []string) []string {
	if len(args) > 0 && !describe(cmd).Many {
		return nil
	}
	session, err := c.open(cmd.Context())
	if err != nil {
		return nil
	}
	// Shells expand what they are offered, so a name that needs quoting is left out.
	unfit := func(name string) bool { return text.Quote(name) != name || slices.Contains(args, name) }
	return slices.DeleteFunc(names(session, cmd.Context()), unfit)
}
