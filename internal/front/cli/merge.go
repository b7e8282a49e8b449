package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/text"
)

func (c *invocation) mergeCommand() *cobra.Command {
	var req app.MergeRequest
	cmd := &cobra.Command{
		Use:   "merge NAME...",
		Short: "Land branches on trunk, and remove them and their worktrees",
		Long: `Land branches on trunk, and remove them and their worktrees.

The result is built and verified aside, so a conflict or a failed check leaves
trunk and your checkout as they were. Nothing is pushed. A branch whose
worktree has uncommitted work is refused. A worktree that is claimed or in use
stays, but --release ends your own claim. NAME may also be a task's id.`,
		Args: func(cmd *cobra.Command, args []string) error {
			if req.All {
				return nil
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Names = args
			req.Landed = func(merged app.Merged, outcome result.Outcome) {
				c.showMerged(merged, req.DryRun)
				c.showOutcome(outcome, req.DryRun)
			}
			answer, err := session.Merge(ctx, req)
			present(c, answer, func(answer *api.Merge) { // Each branch was shown as it landed.
				if len(answer.Tasks) == 0 {
					c.say("Nothing to merge: no completed task is ready")
				}
			})
			return err
		}),
	}
	flags := cmd.Flags()
	flags.BoolVar(&req.Rebase, "rebase", false, "replay the branch's commits on trunk")
	flags.BoolVar(&req.Squash, "squash", false, "land the branch as one commit")
	flags.StringVar(&req.Verify, "verify", "", "check the result with `CMD`, instead of the configured verify")
	flags.BoolVar(&req.All, "all", false, "land every completed task, each after those that it depends on")
	flags.BoolVar(&req.Release, "release", false, "release your claim too, so that the worktree goes")
	flags.BoolVar(&req.Batch, "batch", false, "verify all the branches together, and bisect if that fails")
	flags.BoolVar(&req.SkipHooks, "skip-hooks", false, "run none of git's hooks for commits and merges")
	flags.BoolVar(&req.Committed, "committed", false, "land the commits even if the worktree has uncommitted work, which stays there")
	flags.BoolVar(&req.Trusted, "trusted", false, "vouch for code that may come from a fork, so that verify and hooks run on it")
	flags.Var(nonEmpty{&req.Allow}, "allow", "land `COMMIT` and its history, although someone has taken it off the remote")
	dryRunFlag(cmd, &req.DryRun)
	return cmd
}

func (c *invocation) showMerged(merged app.Merged, dryRun bool) {
	switch {
	case merged.Already:
		c.say(fmt.Sprintf("Nothing to merge from %s (%s)", merged.Branch, merged.How))
	case dryRun:
		c.say(fmt.Sprintf("Would land %s on %s (%s)", merged.Branch, merged.Trunk, merged.How))
	default:
		c.say(fmt.Sprintf("Landed %s on %s (%s)", merged.Branch, merged.Trunk, merged.How))
	}
	if len(merged.Uncommitted) == 0 {
		return
	}
	verb := "stayed"
	if dryRun {
		verb = "would stay"
	}
	c.say(fmt.Sprintf("Uncommitted work %s behind in %s: %s", verb, c.short(merged.Worktree), text.FirstFew(merged.Uncommitted)))
}
