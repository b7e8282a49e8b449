// Command aw keeps claims on git worktrees, and removes worktrees without
// losing work.
package main

import (
	"os"

	"github.com/activework/activework/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], cli.Process()))
}
