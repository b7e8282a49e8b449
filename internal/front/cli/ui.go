package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/tmux"
)

// Screen is what aw ui is started with.
type Screen struct {
	Session *app.Session
	// Keyboard and Display are the terminal.
	Keyboard io.Reader
	Display  io.Writer
	Colour   bool
	// Pane is the pane of tmux that the terminal is, or zero.
	Pane tmux.Pane
	// CheckpointEvery is the time between the checkpoints of changed worktrees.
	CheckpointEvery time.Duration
	// Log is told what was changed, after the screen has closed.
	Log workspace.Log
}

func (c *invocation) uiCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ui",
		Short: "Watch every worktree, task and claim on one screen, and act on them",
		Long: `Watch every worktree, task and claim on one screen, and act on them.

Typing filters the list, and the keys are at the foot of the screen. Enter goes
to the selected worktree, or without shell-init prints its path. While it is
open, it takes a checkpoint of each changed worktree every minute.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.showUI(cmd.Context()) },
	}
}

// showUI draws on stderr, so that a shell can read the chosen path from stdout.
func (c *invocation) showUI(ctx context.Context) error {
	switch {
	case c.env.ShowUI == nil:
		return onlyInAW("ui")
	case c.json:
		return problem.New(problem.Usage, problem.BadUsage, "ui has no JSON answer").Hint(problem.Run("use", "status", "--json"))
	case c.err.width == 0 || !isTerminal(c.env.Stdin):
		return problem.New(problem.Usage, problem.BadUsage, "ui needs a terminal").Hint(problem.Run("without one, use", "status"))
	}
	session, err := c.open(ctx)
	if err != nil {
		return err
	}
	ctx, stop := watchQuit(ctx)
	defer stop()
	chosen, err := c.env.ShowUI(ctx, Screen{
		Session:         session,
		Keyboard:        c.env.Stdin,
		Display:         c.env.Stderr,
		Colour:          c.err.colour,
		Pane:            tmux.Current(c.env.Getenv),
		CheckpointEvery: cmp.Or(c.env.CheckpointEvery, time.Minute),
		Log:             c.printer,
	})
	present(c, chosen, c.showLocation)
	return err
}

func isTerminal(input io.Reader) bool {
	file, isFile := input.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
