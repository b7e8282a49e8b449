package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
)

func (c *invocation) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "hook claude|codex|gemini",
		Short:     "Handle a hook event of a coding agent's client, read from stdin",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: api.Each(agent.Clients, func(client *agent.Client) string { return client.Name }),
		RunE: func(cmd *cobra.Command, args []string) error {
			denial, err := c.handleHook(cmd.Context(), agent.Named(args[0]))
			if denial != nil {
				failure := problem.From(denial)
				failure.Kind = agent.DenyCode
				return failure
			}
			if err == nil {
				return nil
			}
			failure := problem.From(err)
			if failure.Kind == agent.DenyCode {
				failure.Kind = problem.Failed
			}
			return failure
		},
	}
}

// handleHook returns why the agent's tool must not run, or else why the hook has failed.
func (c *invocation) handleHook(ctx context.Context, client *agent.Client) (denial, err error) {
	event, err := client.Read(c.env.Stdin, c.env.Getenv)
	if err != nil {
		return nil, err
	}
	req := app.HookRequest{Event: event, InTask: c.inTask(), TaskDir: c.env.Getenv("AW_WORKTREE"), Home: c.env.Getenv("HOME")}
	opts := c.options()
	opts.StartedByAgent = false // The event itself says which agent is calling.
	reply, err := app.HandleHook(ctx, opts, req)
	c.rootDir = reply.Root
	if reply.Denial != nil {
		return reply.Denial, nil
	}

	if reply.Created != nil {
		present(c, api.NewWorktree(reply.Created, reply.Owner), c.showWorktree)
	}
	if reply.Removed != nil {
		c.showOutcome(*reply.Removed, false)
	}
	encoded, encodeErr := event.Encode(reply.Reply)
	c.sayRaw(encoded)
	return nil, errors.Join(err, encodeErr)
}

// inTask reports whether a task run has started the agent that calls.
func (c *invocation) inTask() bool { return c.env.Getenv("AW_ATTEMPT") != "" }
