package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) cleanupCommand() *cobra.Command {
	var req app.CleanupRequest
	cmd := &cobra.Command{
		Use:   "cleanup",
		Short: "Remove every worktree and branch that is safe to remove, and list the rest",
		Long: `Remove every worktree and branch that is safe to remove, and list the rest.

It takes the managed worktrees that are unclaimed, unoccupied and clean, and
the managed branches that have landed. It also releases claims whose process
has ended, winds up dead task runs, and drops expired rescues. It never takes a
claimed or occupied worktree, even with --force.`,
		Args: cobra.NoArgs,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, _ []string) error {
			answer, err := session.Cleanup(ctx, req)
			present(c, answer, func(answer *api.Outcome) { c.showSweep(answer, err == nil) })
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&req.Force, "force", false, "also take dirty worktrees and unlanded branches, after a rescue")
	flags.BoolVar(&req.All, "all", false, "also take worktrees and branches made by other means, where landed")
	flags.BoolVar(&req.WorktreesOnly, "worktrees", false, "leave branches alone")
	flags.Var(duration{&req.Stale}, "stale", "also release claims with no activity for `DURATION` and no process inside")
	flags.BoolVar(&req.Purge, "purge", false, "drop all earlier rescues, kept history, logs and spares now")
	fetchFlag(cmd, &req.Fetch)
	dryRunFlag(cmd, &req.DryRun)
	return cmd
}

func (c *invocation) showSweep(answer *api.Outcome, succeeded bool) {
	switch {
	case len(answer.WoundUp) > 0 && answer.DryRun:
		c.say("Would wind up the tasks of a dead run: " + text.FirstFew(answer.WoundUp))
	case len(answer.WoundUp) > 0:
		c.say("Wound up the tasks of a dead run: " + text.FirstFew(answer.WoundUp))
	case answer.Details.Empty() && succeeded:
		c.say("nothing to clean")
	}
	c.showOutcome(answer.Details, answer.DryRun)
}
