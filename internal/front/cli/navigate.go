package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/scripts"
)

func (c *invocation) pathCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "path [NAME]",
		Short:             "Print a worktree's path",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			location, err := session.Path(ctx, nameIn(args), "path")
			present(c, location, c.showLocation)
			return err
		}),
	}
}

func (c *invocation) showLocation(location *api.Location) { c.say(location.Path) }

func (c *invocation) cdCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cd [NAME]",
		Short:             "Change to a worktree, or with no name to the main checkout (needs shell-init)",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			if !c.inShellWrapper && !c.json {
				return problem.New(problem.Usage, problem.NoShellInit, "a program cannot change its shell's folder without the shell's help").
					Detail(problem.FixLabel, `add eval "$(aw shell-init bash)" to your shell's startup file, or use cd "$(aw path NAME)"`)
			}
			if len(args) == 0 {
				present(c, &api.Location{Path: session.Root()}, c.showLocation)
				return nil
			}
			location, err := session.Path(ctx, args[0], "cd")
			present(c, location, c.showLocation)
			return err
		}),
	}
}

// variablesCommand is for the shell integration. It prints NAME=VALUE lines that describe the worktree which the caller is in.
func (c *invocation) variablesCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "__variables",
		Hidden: true,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error {
			variables, err := session.ShellVariables(ctx)
			for _, variable := range variables {
				c.say(variable)
			}
			return err
		}),
	}
}

func (c *invocation) shellInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "shell-init bash|zsh|fish",
		Short: "Print the shell integration: aw cd, completions, and a worktree's variables",
		Long: `Print the shell integration: aw cd, completions, and a worktree's variables.

Inside a worktree it exports AW_NAME, AW_PORT and AW_SLUG. It also moves the
shell out of a worktree that has been removed.

Add one line to your shell's startup file:

    eval "$(aw shell-init bash)"   # ~/.bashrc
    eval "$(aw shell-init zsh)"    # ~/.zshrc, after compinit
    aw shell-init fish | source    # ~/.config/fish/config.fish`,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"bash", "zsh", "fish"},
		Run: func(_ *cobra.Command, args []string) {
			script := scripts.Shell
			if args[0] == "fish" {
				script = scripts.Fish
			}
			c.sayRaw(script)
			c.answer = &api.Script{Script: script}
		},
	}
}
