package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
	"github.com/activework/activework/scripts"
)

type pathJSON struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Branch string `json:"branch"`
	failed
}

func (a *app) showPath(ctx context.Context, w *workspace.Workspace, name, command string) error {
	site, err := w.Locate(ctx, name, workspace.LocateOptions{Command: command})
	if err == nil {
		a.say(site.Path)
		a.answer = &pathJSON{Name: site.Name, Path: site.Path, Branch: site.Branch}
	}
	return err
}

func (a *app) pathCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "path [NAME]",
		Short: "Print a worktree's path",
		Args:  cobra.MaximumNArgs(1), ValidArgsFunction: a.completeNames,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, name string) error {
			return a.showPath(ctx, w, name, "path")
		}),
	}
}

func (a *app) cdCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cd [NAME]",
		Short: "Change to a worktree, or with no name to the main checkout (needs shell-init)",
		Args:  cobra.MaximumNArgs(1), ValidArgsFunction: a.completeNames,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, name string) error {
			switch {
			case !a.wrapped && !a.json:
				return problem.New(problem.Usage, problem.NoShellInit, "a program cannot change its shell's folder without the shell's help").
					Detail("fix", `add eval "$(aw shell-init bash)" to your shell's startup file, or use cd "$(aw path NAME)"`)
			case name != "":
				return a.showPath(ctx, w, name, "cd")
			}
			a.say(w.Root())
			a.answer = &pathJSON{Path: w.Root()}
			return nil
		}),
	}
}

func (a *app) execCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "exec [NAME] -- CMD...",
		Short: "Run a command in a worktree",
		Long: `Run a command in a worktree.

The command is run directly, not through a shell, with AW_PORT and the other
variables of a hook. Its exit code is aw's.`,
		ValidArgsFunction: a.completeNames,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash < 0 || dash > 1 || dash == len(args) {
				return errors.New(`expected a name, "--" and a command, as in: aw exec plan-29 -- npm test`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			return a.inRepo(func(ctx context.Context, w *workspace.Workspace, name string) error {
				return execIn(ctx, w, name, args[dash:])
			})(cmd, args[:dash])
		},
	}
}

func execIn(ctx context.Context, w *workspace.Workspace, name string, command []string) error {
	site, err := w.Locate(ctx, name, workspace.LocateOptions{Command: "exec", Port: true})
	if err != nil {
		return err
	}
	// The default owner must not become an explicit one, which may do more.
	env := slices.DeleteFunc(site.Env(), func(entry string) bool { return strings.HasPrefix(entry, "AW_OWNER=") && !w.ExplicitOwner() })
	err = shell.Become(site.Path, env, command)
	if exit, ok := errors.AsType[*shell.Exit](err); ok {
		return problem.New(problem.Kind(exit.Code), problem.ExecFailed, "cannot run %q: %v", command[0], err)
	}
	return err
}

type scriptJSON struct {
	Script string `json:"script"`
	failed
}

func (a *app) shellInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "shell-init bash|zsh|fish",
		Short: "Print the shell integration: aw cd, completions, and leaving a removed worktree",
		Long: fmt.Sprintf(`Print the shell integration: aw cd, completions, and leaving a removed worktree.

Add one line to your shell's startup file:

    %s   # ~/.bashrc
    %s    # ~/.zshrc, after compinit
    %s    # ~/.config/fish/config.fish`, `eval "$(aw shell-init bash)"`, `eval "$(aw shell-init zsh)"`, "aw shell-init fish | source"),
		Args: cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs), ValidArgs: []string{"bash", "zsh", "fish"},
		Run: func(_ *cobra.Command, args []string) {
			script := scripts.Shell
			if args[0] == "fish" {
				script = scripts.Fish
			}
			a.sayRaw(script)
			a.answer = &scriptJSON{Script: script}
		},
	}
}

// tidyCommand is what the shell integration runs once it has left a husk.
func (a *app) tidyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "__tidy", Hidden: true,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, _ string) error { return w.Tidy(ctx) }),
	}
}
