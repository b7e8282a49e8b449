package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
)

func (a *app) removeCommand() *cobra.Command {
	return a.removal(new(workspace.RemoveOptions), "Nothing to remove", &cobra.Command{
		Use:   "worktree-remove [NAME]",
		Short: "Remove a worktree that nobody uses, and its branch if that has landed",
		Long: `Remove a worktree that nobody uses, and its branch if that has landed.

It refuses a worktree that is claimed, has a process in it, or holds unsaved
work. Whatever exists nowhere else is rescued first, even with --force. NAME
may also be a branch whose worktree is gone.`,
	})
}

func (a *app) releaseAndCleanupCommand() *cobra.Command {
	opts := &workspace.RemoveOptions{Release: new(workspace.ReleaseOptions)}
	cmd := a.removal(opts, "Nothing to release or remove", &cobra.Command{
		Use:   "release-and-cleanup [NAME]",
		Short: "Release a claim and remove its worktree, as one step",
		Long: `Release a claim and remove its worktree, as one step.

If a guard refuses the removal, the claim stays too. It is safe to run from
inside the worktree, and to run again.`,
	})
	releaseFlags(cmd, opts.Release)
	return cmd
}

func (a *app) removal(opts *workspace.RemoveOptions, idle string, cmd *cobra.Command) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = cobra.MaximumNArgs(1), a.completeNames
	cmd.RunE = a.inRepo(func(ctx context.Context, w *workspace.Workspace, name string) error {
		outcome, err := w.Remove(ctx, name, *opts)
		a.answer = a.outcomeJSON(outcome, opts.DryRun)
		if err != nil {
			outcome.Kept = nil // The refusal lists the reasons.
		} else if outcome.Idle() {
			a.say(strings.TrimSuffix(idle+" for "+name, " for "))
		}
		a.showOutcome(a.say, outcome, opts.DryRun)
		return err
	})
	flags := cmd.Flags()
	flags.BoolVar(&opts.Force, "force", false, "remove it even if it is claimed, in use or has unsaved work")
	flags.BoolVar(&opts.Discard, "discard", false, "rescue unsaved work, and remove it")
	flags.BoolVar(&opts.IgnoreClaim, "ignore-claim", false, "remove it even if it is claimed")
	flags.BoolVar(&opts.DeleteBranch, "delete-branch", false, "delete the branch even if it has not landed, after a rescue")
	flags.BoolVar(&opts.KeepBranch, "keep-branch", false, "keep the branch even if it has landed")
	fetchFlag(cmd, &opts.Fetch)
	dryRunFlag(cmd, &opts.DryRun)
	return cmd
}
