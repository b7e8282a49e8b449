package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/branch/syncing"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
)

func (c *invocation) syncCommand() *cobra.Command {
	var req app.SyncRequest
	cmd := &cobra.Command{
		Use:   "sync [NAME...]",
		Short: "Bring worktrees up to date with their remote, their parent and trunk",
		Long: `Bring worktrees up to date with their remote, their parent and trunk.

It fetches, takes in what others have pushed to the branch, and rebases it. The
parents of a stacked branch are synced first. Uncommitted work comes along. On a
conflict nothing changes, and undo takes a sync back.`,
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Names = args
			answer, err := session.Sync(ctx, req)
			present(c, answer, func(answer *api.Sync) { c.showSync(answer, req.All || err == nil) })
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&req.All, "all", false, "sync trunk, and every worktree that nobody else is using")
	flags.BoolVar(&req.Merge, "merge", false, "merge instead of rebasing")
	flags.Var(nonEmpty{&req.Onto}, "onto", "make the branch or tag `REF` the parent, and move the branch's own commits onto it")
	flags.Var(nonEmpty{(*string)(&req.Keep)}, "keep", "where the branch and its remote disagree, keep `SIDE`: ours or theirs")
	flags.Var(nonEmpty{(*string)(&req.ParentCommits)}, "parent-commits", "say `WHAT` to do with commits that the parent has given up: keep or drop")
	flags.BoolVar(&req.Resolve, "resolve", false, "on a conflict, leave git's paused rebase to be resolved by hand")
	flags.BoolVar(&req.Force, "force", false, "sync a named worktree that someone else is using, and rescue what is in the way")
	dryRunFlag(cmd, &req.DryRun)
	return cmd
}

// showSync lists the worktrees. Without withSkipped it leaves out the skipped worktrees, which the error explains.
func (c *invocation) showSync(answer *api.Sync, withSkipped bool) {
	for _, synced := range answer.All {
		switch {
		case synced.Status == syncing.Updated && answer.DryRun:
			c.say("Would update " + synced.Name + ": " + synced.Detail)
		case synced.Status == syncing.Updated:
			c.say("Updated " + synced.Name + ": " + synced.Detail)
		case synced.Status == syncing.Current:
			c.say(synced.Name + " is up to date with " + synced.Onto)
		case synced.Status == syncing.Skipped && withSkipped:
			c.say("Skipped " + synced.Name + ": " + synced.Detail)
		}
	}
}
