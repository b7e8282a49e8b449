package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/app"
	"github.com/activework/activework/internal/claude"
	"github.com/activework/activework/internal/problem"
)

func (c *invocation) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "hook claude",
		Short:     "Handle a Claude Code hook event, read from stdin",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"claude"},
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := c.handleClaude(cmd.Context())
			if err == nil {
				return nil
			}
			failure := problem.From(err)
			if failure.Kind == problem.Usage { // To Claude Code, exit code 2 means "block".
				failure.Kind = problem.Failed
			}
			return failure
		},
	}
}

func (c *invocation) handleClaude(ctx context.Context) error {
	event, err := claude.Read(c.env.Stdin)
	if err != nil {
		return err
	}
	reply, err := app.HandleClaude(ctx, c.options(), app.ClaudeRequest{
		Event:      event,
		ProjectDir: c.env.Getenv("CLAUDE_PROJECT_DIR"),
		EnvFile:    c.env.Getenv("CLAUDE_ENV_FILE"),
		InTask:     c.env.Getenv("AW_ATTEMPT") != "",
	})
	c.rootDir = reply.Root
	present(c, reply.Created, c.showWorktree)
	if reply.Removed != nil {
		c.showOutcome(reply.Removed.Details, false)
	}
	for _, line := range reply.Briefing {
		c.say(line)
	}
	return err
}
