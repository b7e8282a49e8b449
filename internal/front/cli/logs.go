package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) logsCommand() *cobra.Command {
	var req app.LogsRequest
	cmd := &cobra.Command{
		Use:               "logs [ID]",
		Short:             "Print a task's output, or with no id the log of the latest run",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeTasks,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.ID = nameIn(args)
			if !c.json {
				lines := &labelled{printer: c.printer, to: c.out}
				defer func() { _ = lines.Close() }()
				req.Output = lines
			}
			log, err := session.Logs(ctx, req)
			present(c, log, func(*api.Log) {}) // It was printed as it was read.
			return err
		}),
	}
	cmd.Flags().BoolVar(&req.Follow, "follow", false, "go on printing until the task or the run has ended")
	return cmd
}

func (c *invocation) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop ID...",
		Short: "Stop tasks and live agents, and keep their work",
		Long: `Stop tasks and live agents, and keep their work.
A running task has then failed, and its worktree stays, unclaimed. A queued one is
left for the next run. The rest go on, but for the tasks that depend on it.
An agent that start has launched is ended after a checkpoint, and keeps its claim.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: c.completeTasksAndNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			stopped, err := session.StopAgentsAndTasks(ctx, args)
			present(c, stopped, c.showStopped)
			return err
		}),
	}
}
