package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) execCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "exec [NAME] -- CMD...",
		Short: "Run a command in a worktree",
		Long: `Run a command in a worktree.

The command is run directly, not through a shell, with AW_PORT and the other
variables of a hook. Its exit code is aw's. With --all it runs in each linked
worktree in turn, and aw exits 1 if it failed in any.`,
		ValidArgsFunction: c.completeNames,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash < 0 || dash > 1 || dash == len(args) || all && dash > 0 {
				return errors.New(`expected a name or --all, "--" and a command, as in: aw exec plan-29 -- npm test`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			names, command := args[:cmd.ArgsLenAtDash()], args[cmd.ArgsLenAtDash():]
			run := c.inRepo(func(ctx context.Context, session *app.Session, names []string) error {
				if all {
					return c.runInAll(ctx, session, command)
				}
				where, err := session.Environment(ctx, nameIn(names))
				if err != nil {
					return err
				}
				program := c.programIn(where, command)
				if c.env.Embedded {
					return execFailure(command[0], program.Run(ctx))
				}
				return execFailure(command[0], program.Exec())
			})
			return run(cmd, names)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "run it in every linked worktree")
	return cmd
}

func (c *invocation) runInAll(ctx context.Context, session *app.Session, command []string) error {
	all, err := session.Environments(ctx)
	if err != nil {
		return err
	}
	var failed []string
	for _, where := range all {
		c.Info("[" + where.Name + "]")
		program := c.programIn(where, command)
		if err := execFailure(command[0], program.Run(ctx)); err != nil && ctx.Err() == nil {
			c.Warn(err.Error())
			failed = append(failed, where.Name)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	if len(failed) > 0 {
		return problem.New(problem.Failed, problem.ExecFailed, "it failed in %d of %s: %s", len(failed), text.Count(len(all), "worktree"), text.FirstFew(failed))
	}
	return nil
}

// programIn sets a command up to run in a worktree, with our standard input and outputs.
func (c *invocation) programIn(where app.Environment, command []string) shell.Program {
	return shell.Program{Args: command, Dir: where.Dir, Env: where.Env, Stdin: c.env.Stdin, Stdout: c.env.Stdout, Stderr: c.env.Stderr}
}

// execFailure turns a program's failure into an error with the same exit code. It returns nil for nil.
func execFailure(name string, err error) error {
	exit, exited := errors.AsType[*shell.Exit](err)
	switch {
	case !exited:
		return err
	case errors.Is(err, shell.ErrNotStarted):
		return problem.New(problem.Kind(exit.Code), problem.ExecFailed, "cannot run %q: %v", name, err)
	}
	return problem.New(problem.Kind(exit.Code), problem.ExecFailed, "%s failed: %v", name, err)
}
