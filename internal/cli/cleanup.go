package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/runner"
	"github.com/activework/activework/internal/text"
)

func (a *app) cleanupCommand() *cobra.Command {
	var opts workspace.CleanupOptions
	cmd := &cobra.Command{
		Use:   "cleanup",
		Short: "Remove every worktree and branch that is safe to remove, and list the rest",
		Long: `Remove every worktree and branch that is safe to remove, and list the rest.

It takes the managed worktrees that are unclaimed, unoccupied and clean, and
the managed branches that have landed. It also releases claims whose process
has ended, winds up dead task runs, and drops expired rescues. It never takes a
claimed or occupied worktree, even with --force.`,
		Args: cobra.NoArgs,
		RunE: a.inRepo(func(ctx context.Context, w *workspace.Workspace, _ string) error {
			if _, err := w.Claims(ctx); err != nil {
				return err // Without the claims, not even a dead run can be wound up.
			}
			outcome, dead, runErr := runner.Cleanup(ctx, w, runner.CleanupOptions{Purge: opts.Purge, DryRun: opts.DryRun}, a)
			opts.Earlier = outcome
			outcome, err := w.Cleanup(ctx, opts)
			switch err = errors.Join(runErr, err); {
			case len(dead) > 0 && opts.DryRun:
				a.say("Would wind up the tasks of a dead run: " + text.Some(dead))
			case len(dead) > 0:
				a.say("Wound up the tasks of a dead run: " + text.Some(dead))
			case outcome.Idle() && err == nil:
				a.say("nothing to clean")
			}
			a.showOutcome(a.say, outcome, opts.DryRun)
			a.answer = a.outcomeJSON(outcome, opts.DryRun)
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Force, "force", false, "also take dirty worktrees and unlanded branches, after a rescue")
	flags.BoolVar(&opts.All, "all", false, "also take worktrees and branches made by other means, where landed")
	flags.BoolVar(&opts.WorktreesOnly, "worktrees", false, "leave branches alone")
	flags.Var(span{&opts.Stale}, "stale", "also release claims with no activity for `DURATION` and no process inside")
	flags.BoolVar(&opts.Purge, "purge", false, "drop all earlier rescues now")
	fetchFlag(cmd, &opts.Fetch)
	dryRunFlag(cmd, &opts.DryRun)
	return cmd
}
