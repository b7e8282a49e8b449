package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) waitCommand() *cobra.Command {
	var req app.WaitRequest
	cmd := &cobra.Command{
		Use:   "wait [NAME...]",
		Short: "Wait until agents have stopped working",
		Long: `Wait until agents have stopped working.

An agent has stopped when it is waiting for a person, is idle or has exited. An
idle agent that is about to be woken for a message counts as working.
With no name, it waits for every running agent. It exits 1 on a timeout.`,
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Names = args
			waited, err := session.Wait(ctx, req)
			present(c, waited, c.showWaited)
			return err
		}),
	}
	cmd.Flags().BoolVar(&req.Any, "any", false, "return when one of them has stopped")
	cmd.Flags().Var(duration{&req.Timeout}, "timeout", "give up after `DURATION`")
	return cmd
}

func (c *invocation) showWaited(waited *api.Waited) {
	if len(waited.Agents) == 0 {
		c.say("No agent is running")
	}
	c.showAgentStates(waited.Agents)
}

func (c *invocation) showAgentStates(agents []api.AgentState) {
	for _, each := range agents {
		c.say(each.String())
	}
}
