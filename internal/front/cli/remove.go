package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/sys/problem"
)

func (c *invocation) removeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worktree-remove [NAME...]",
		Short: "Remove a worktree that nobody uses, and its branch if that has landed",
		Long: `Remove a worktree that nobody uses, and its branch if that has landed.

It refuses a worktree that is claimed, has a process in it, or holds unsaved
work. Whatever exists nowhere else is rescued first, even with --force. NAME
may also be a branch whose worktree is gone. With several names, it goes on
past a refusal.

An agent that start has launched there is ended. In the middle of a turn, that
needs --force.`,
	}
	c.addRemoval(cmd, new(app.RemoveRequest), "Nothing to remove")
	return cmd
}

func (c *invocation) releaseAndCleanupCommand() *cobra.Command {
	req := &app.RemoveRequest{Release: new(app.ReleaseRequest)}
	cmd := &cobra.Command{
		Use:   "release-and-cleanup [NAME...]",
		Short: "Release a claim and remove its worktree, as one step",
		Long: `Release a claim and remove its worktree, as one step.

If a guard refuses the removal, the claim stays too. It is safe to run from
inside the worktree, and to run again. With several names, it goes on past a
refusal.

An agent that start has launched there is ended. In the middle of a turn, that
needs --force.`,
	}
	c.addRemoval(cmd, req, "Nothing to release or remove")
	releaseFlags(cmd, req.Release)
	return cmd
}

// addRemoval gives a command the body and the flags of a removal. nothingToDo is printed if there is nothing to do.
func (c *invocation) addRemoval(cmd *cobra.Command, req *app.RemoveRequest, nothingToDo string) {
	show := func(name string, outcome result.Outcome, err error) {
		switch {
		case err != nil:
			outcome.Kept = nil // The refusal lists the reasons.
		case outcome.Empty() && name != "":
			c.say(nothingToDo + " for " + name)
		case outcome.Empty():
			c.say(nothingToDo)
		}
		c.showOutcome(outcome, req.DryRun)
	}
	cmd.ValidArgsFunction = c.completeNames
	cmd.RunE = c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
		if len(args) < 2 {
			answer, err := session.Remove(ctx, nameIn(args), *req)
			present(c, answer, func(answer *api.Outcome) { show(nameIn(args), answer.Details, err) })
			return err
		}
		answer, err := session.RemoveEach(ctx, args, *req, show)
		present(c, answer, func(*api.Outcome) {}) // Each name was shown as it went.
		return err
	})
	flags := cmd.Flags()
	flags.BoolVar(&req.Force, "force", false, "remove it even if it is claimed, in use or has unsaved work")
	flags.BoolVar(&req.Discard, "discard", false, "rescue unsaved work, and remove it")
	flags.BoolVar(&req.IgnoreClaim, "ignore-claim", false, "remove it even if it is claimed")
	flags.BoolVar(&req.DeleteBranch, "delete-branch", false, "delete the branch even if it has not landed, after a rescue")
	flags.BoolVar(&req.KeepBranch, "keep-branch", false, "keep the branch even if it has landed")
	fetchFlag(cmd, &req.Fetch)
	dryRunFlag(cmd, &req.DryRun)
}

// showOutcome tells what a removal did.
func (c *invocation) showOutcome(outcome result.Outcome, dryRun bool) {
	for _, line := range outcome.Describe(c.rootDir, dryRun) {
		c.say(line.Text, line.Hints...)
	}
	for _, removed := range outcome.Removed {
		if removed.Husk && !dryRun {
			c.showHusk(removed)
		}
	}
}

// showHusk says how to leave the empty folder of a removed worktree. With --json it prints to stderr.
func (c *invocation) showHusk(removed result.Removed) {
	if removed.CallerInside && c.inShellWrapper {
		return
	}
	until := "the process in it leaves"
	if removed.CallerInside {
		until = "your shell leaves it"
	}
	say := c.say
	if c.json {
		say = c.Info
	}
	say(fmt.Sprintf("The empty folder %s stays until %s", c.short(removed.Path), until), problem.Shell("", "cd", c.rootDir))
}
