// Command aw keeps claims on git worktrees, and removes worktrees without
// losing work.
package main

import (
	"os"

	"github.com/activework/activework/internal/cli"
	"github.com/activework/activework/internal/mcp"
	"github.com/activework/activework/internal/tui"
)

func main() {
	env := cli.Process()
	env.ServeMCP = mcp.Serve
	env.ShowUI = tui.Show
	os.Exit(cli.Main(os.Args[1:], env))
}
