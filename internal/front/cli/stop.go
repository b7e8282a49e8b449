package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) stopCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "stop ID...",
		Short: "Stop tasks and live agents, and keep their work",
		Long: `Stop tasks and live agents, and keep their work.
A running task has then failed, and its worktree stays, unclaimed. A queued one is
left for the next run. The rest go on, but for the tasks that depend on it.
An agent that start has launched is ended after a checkpoint, and keeps its claim.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: c.completeTasksAndNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			stopped, err := session.StopAgentsAndTasks(ctx, args, force)
			present(c, stopped, c.showStopped)
			return err
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, "stop an agent even if another owner has claimed its worktree")
	return cmd
}

func (c *invocation) showStopped(stopped *api.Stopped) {
	c.showAgentStates(stopped.Agents)
	if len(stopped.Tasks) > 0 {
		c.showRun(&stopped.Work)
	}
}
