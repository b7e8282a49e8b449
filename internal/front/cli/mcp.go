package cli

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
)

// Server is what an MCP server is started with.
type Server struct {
	Options app.Options
	Client  app.Server
	Version string
	Stdin   io.Reader
	Stdout  io.Writer
}

func (c *invocation) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the commands that an agent needs as MCP tools, over stdio",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.env.ServeMCP == nil {
				return onlyInAW("mcp")
			}
			agent.UnsetBlankVariables()
			server := Server{Options: c.options(), Version: thisBuild().Version, Stdin: c.env.Stdin, Stdout: c.env.Stdout}
			server.Options.DefaultName = ""
			server.Client.Process, server.Client.Owner = agent.OfServer(c.env.Getenv)
			server.Client.Owner = cmp.Or(server.Options.ExplicitOwner, server.Client.Owner)
			server.Client.Fixed = c.owner != "" || c.inTask()
			return c.env.ServeMCP(cmd.Context(), server)
		},
	}
}

func onlyInAW(command string) error {
	return problem.New(problem.Usage, problem.BadUsage, "%s is only in the program aw: run aw %s", command, command)
}
