// Command aw keeps claims on git worktrees, and removes worktrees without
// losing work. To read the code, start at the package internal/front/cli.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/activework/activework/internal/front/cli"
	"github.com/activework/activework/internal/front/mcp"
	"github.com/activework/activework/internal/front/tui"
)

func main() {
	delayFirstCollection()
	env := cli.Process()
	env.ServeMCP = mcp.Serve
	env.ShowUI = tui.Show
	os.Exit(cli.Main(os.Args[1:], env))
}

// delayFirstCollection lets a short command end before the garbage collector runs, which
// saves a tenth of the time in "mage bench -only=claims". Later collections keep their pace, so a large job needs no more memory.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	garbage := new([64]byte)
	runtime.AddCleanup(garbage, func(percent int) { debug.SetGCPercent(percent) }, usual)
}
