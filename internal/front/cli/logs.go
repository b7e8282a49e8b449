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
