package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/disk"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/setup"
)

type initJSON struct {
	Created   []string `json:"created"`
	Updated   []string `json:"updated"`
	Unchanged []string `json:"unchanged"`
	Warnings  []string `json:"warnings"`
	Next      []string `json:"next"`
	failed
}

func (a *app) initCommand() *cobra.Command {
	var opts setup.Options
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Set a repository up: configuration, Make, Mage and agent hooks",
		Long: `Set a repository up: configuration, Make, Mage and agent hooks.

It writes a commented .activework.yaml in the main checkout. It never
overwrites, so it is safe to repeat. No other command needs it.`,
		Args: cobra.NoArgs,
		RunE: a.inRepo(func(_ context.Context, w *workspace.Workspace, _ string) error {
			if w.Bare() && (opts.Make || opts.Mage || opts.Claude) {
				return problem.New(problem.Usage, problem.BadUsage, "a bare repository has no main checkout for these files: run init in an ordinary clone, and commit them")
			}
			opts.Targets = each(Shared(), func(c Command) string { return TargetName(c.Name) })
			result, err := setup.Init(w.Root(), opts)
			if err == nil {
				a.showInit(w, result)
			}
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Make, "make", false, "add scripts/activework.mk, and include it from the Makefile")
	flags.BoolVar(&opts.Mage, "mage", false, "add a magefile that imports the targets")
	flags.BoolVar(&opts.Claude, "claude", false, "add hooks to .claude/settings.json")
	return cmd
}

func (a *app) showInit(w *workspace.Workspace, result setup.Result) {
	tell := func(verb string, files []string) {
		for _, file := range files {
			path := filepath.Join(w.Root(), file)
			if rel, below := disk.Below(w.Dir(), path); below {
				path = rel
			}
			a.say(verb + " " + path)
		}
	}
	tell("Created", result.Created)
	tell("Updated", result.Updated)
	tell("Unchanged:", result.Unchanged)
	for _, warning := range result.Warnings {
		a.Warn(warning)
	}
	if len(result.Next) > 0 {
		a.say("To finish:", result.Next...)
	}
	a.answer = &initJSON{
		Created: list(result.Created), Updated: list(result.Updated), Unchanged: list(result.Unchanged),
		Warnings: list(result.Warnings), Next: each(result.Next, a.command),
	}
}
