package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/app"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
)

func (c *invocation) execCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "exec [NAME] -- CMD...",
		Short: "Run a command in a worktree",
		Long: `Run a command in a worktree.

The command is run directly, not through a shell, with AW_PORT and the other
variables of a hook. Its exit code is aw's.`,
		ValidArgsFunction: c.completeNames,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash < 0 || dash > 1 || dash == len(args) {
				return errors.New(`expected a name, "--" and a command, as in: aw exec plan-29 -- npm test`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			names, command := args[:cmd.ArgsLenAtDash()], args[cmd.ArgsLenAtDash():]
			run := c.inRepo(func(ctx context.Context, session *app.Session, names []string) error {
				where, err := session.Environment(ctx, nameIn(names))
				if err != nil {
					return err
				}
				return c.runIn(ctx, where, command)
			})
			return run(cmd, names)
		},
	}
}

// runIn turns this process into the command, or if it must go on, waits for that.
func (c *invocation) runIn(ctx context.Context, where app.Environment, command []string) error {
	program := shell.Program{Args: command, Dir: where.Dir, Env: where.Env, Stdin: c.env.Stdin, Stdout: c.env.Stdout, Stderr: c.env.Stderr}
	var err error
	if c.env.Embedded {
		err = program.Run(ctx)
	} else {
		err = program.Become()
	}
	exit, exited := errors.AsType[*shell.Exit](err)
	switch {
	case !exited:
		return err
	case errors.Is(err, shell.ErrNotStarted):
		return problem.New(problem.Kind(exit.Code), problem.ExecFailed, "cannot run %q: %v", command[0], err)
	}
	return problem.New(problem.Kind(exit.Code), problem.ExecFailed, "%s failed: %v", command[0], err)
}
