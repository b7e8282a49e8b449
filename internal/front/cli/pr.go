package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/sys/problem"
)

func (c *invocation) prCommand() *cobra.Command {
	var req app.ProposeRequest
	var onlyFeedback bool
	cmd := &cobra.Command{
		Use:   "pr [NAME]",
		Short: "Push a branch, and open or update its pull request",
		Long: `Push a branch, and open or update its pull request.

It never pushes over commits that the branch has not taken in, and publishes only
the branch's own commits. The pull request goes into the branch's parent or
trunk, on GitHub, GitLab, Gitea or Forgejo. Elsewhere, it prints the link that
the server gave.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			if onlyFeedback {
				report, err := session.Feedback(ctx, req)
				present(c, report, c.showFeedback)
				return err
			}
			proposed, err := session.Propose(ctx, req)
			present(c, proposed, func(answer *api.Proposed) {
				for _, each := range answer.All {
					c.showProposed(each, answer.DryRun, err == nil)
				}
			})
			return err
		}),
	}
	flags := cmd.Flags()
	flags.Var(nonEmpty{&req.Title}, "title", "give it the title `TEXT`, instead of the claim's task")
	flags.StringVar(&req.Body, "body", "", "describe it as `TEXT`, instead of with its commits and the template")
	flags.BoolVar(&req.Stack, "stack", false, "do the same for the whole stack, bottom first")
	flags.Var(nonEmpty{&req.Allow}, "allow", "publish `COMMIT` and its history, although that is not all the branch's own")
	flags.BoolVar(&req.Draft, "draft", false, "open it as a draft")
	flags.BoolVar(&onlyFeedback, "feedback", false, "push nothing, and show its failed checks and open review threads")
	dryRunFlag(cmd, &req.DryRun)
	return cmd
}

func (c *invocation) showProposed(proposed api.ProposedBranch, dryRun, succeeded bool) {
	where := proposed.Remote
	if proposed.RemoteBranch != proposed.Branch {
		where += " as " + proposed.RemoteBranch
	}
	switch {
	case !proposed.Pushed:
		c.Info(proposed.Remote + " has " + cmp.Or(proposed.RemoteBranch, proposed.Branch) + " already")
	case dryRun:
		c.Info("Would push " + proposed.Branch + " to " + where)
	default:
		c.Info("Pushed " + proposed.Branch + " to " + where)
	}
	switch {
	case proposed.Created && dryRun:
		c.Info("Would open a pull request into " + proposed.Base)
	case proposed.Created:
		c.Info(fmt.Sprintf("Opened the pull request %d into %s", *proposed.Number, proposed.Base))
	case proposed.Number != nil:
		c.Info(fmt.Sprintf("Its pull request is %d", *proposed.Number))
	case succeeded:
		c.Info("Open its pull request into " + proposed.Base + " yourself. Opening it from here takes " + proposed.ForgeNeeds)
	}
	if proposed.URL != "" {
		c.say(proposed.URL)
	}
}

func (c *invocation) finishCommand() *cobra.Command {
	var req app.FinishRequest
	methods := map[forge.Method]*bool{}
	cmd := &cobra.Command{
		Use:   "finish [NAME]",
		Short: "Merge a branch's pull request, and remove the branch and its worktree",
		Long: `Merge a branch's pull request, and remove the branch and its worktree.

It merges exactly the commit whose checks have passed, retargets what is stacked
on it, deletes the remote's branch, and releases the claim. If someone has merged
it already, it only cleans up. After an interruption, run it again.`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: c.completeNames,
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Name = nameIn(args)
			for method, given := range methods {
				if *given && req.Method != forge.DefaultMethod {
					return problem.New(problem.Usage, problem.BadUsage, "--squash, --rebase and --merge contradict each other: give one")
				}
				if *given {
					req.Method = method
				}
			}
			finished, err := session.Finish(ctx, req)
			present(c, finished, func(finished *api.Finished) { c.showFinished(finished, err == nil) })
			return err
		}),
	}
	flags := cmd.Flags()
	methods[forge.Squash] = flags.Bool("squash", false, "merge it as one commit")
	methods[forge.Rebase] = flags.Bool("rebase", false, "replay its commits on trunk")
	methods[forge.MergeCommit] = flags.Bool("merge", false, "merge it with a merge commit")
	flags.Var(duration{&req.Wait}, "wait", "wait up to `DURATION` for checks and for a merge queue")
	flags.BoolVar(&req.NoChecks, "no-checks", false, "ignore the checks that the forge does not require")
	flags.Var(nonEmpty{&req.Allow}, "allow", "merge `COMMIT` and its history, although they are not the branch's own")
	dryRunFlag(cmd, &req.DryRun)
	return cmd
}

func (c *invocation) showFinished(finished *api.Finished, succeeded bool) {
	outcome := finished.Details
	switch {
	case finished.MergedNow && finished.DryRun:
		c.say(fmt.Sprintf("Would merge the pull request %d", *finished.Number))
	case finished.MergedNow:
		c.say(fmt.Sprintf("Merged the pull request %d", *finished.Number))
	case finished.Merged && finished.Number != nil:
		c.say(fmt.Sprintf("The pull request %d was merged already", *finished.Number))
	case succeeded && outcome.Empty():
		c.say("Nothing to finish")
	}
	if !succeeded {
		outcome.Kept = nil // The refusal lists the reasons.
	}
	c.showOutcome(outcome, finished.DryRun)
}
