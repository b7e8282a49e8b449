package cli

import (
	"context"
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/app"
	"github.com/activework/activework/internal/repo/config"
)

func (c *invocation) workCommand() *cobra.Command {
	var req app.WorkRequest
	cmd := &cobra.Command{
		Use:   "work SPEC...",
		Short: "Run a command once for each task, optionally in parallel worktrees",
		Long: `Run a command once for each task, optionally in parallel worktrees.

A SPEC is a Markdown file, or a folder of them. The command gets the spec on
stdin. Without --parallel, tasks run one by one in this checkout. With it, each
gets a worktree and a branch, and only the branch is left. Run it again to
retry what has not completed.

The agents claude, codex and gemini need no arguments. A failed verify, a commit
hook's refusal, a conflict, failed checks and review comments go back to the
agent, for up to --rounds more runs.`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.inRepo(func(ctx context.Context, session *app.Session, args []string) error {
			req.Specs = args
			req.CheckpointEvery = c.env.CheckpointEvery
			run, err := session.Work(ctx, req)
			present(c, run, c.showRun)
			return err
		}),
	}
	flags := cmd.Flags()
	flags.Var(count{&req.Parallel}, "parallel", "run up to `N` tasks at once, each in its own worktree")
	flags.Lookup("parallel").NoOptDefVal = "4"
	flags.StringVar(&req.Agent, "agent", "", "run `CMD`, or claude, codex or gemini, instead of the configured agent")
	flags.BoolVar(&req.Merge, "merge", false, "merge each finished task into trunk")
	flags.StringVar(&req.Verify, "verify", "", "check each task with `CMD`, instead of the configured verify")
	flags.Var(roundsFlag{&req.GivenRounds}, "rounds", "send a task's failures back to its agent up to `N` times")
	flags.BoolVar(&req.Fresh, "fresh", false, "start over with each task that has not completed")
	flags.BoolVar(&req.PR, "pr", false, "push each finished task, and open its pull request")
	flags.Var(duration{&req.Wait}, "wait", "with --pr, follow checks and reviews for `DURATION` after each push")
	flags.Var(duration{&req.RetryAfter}, "retry-after", "if the agent fails every task, try another after `DURATION`")
	flags.Var(onFailure{&req.RemoveFailed}, "on-failure", "`keep|remove` the worktree of a task that fails")
	flags.Var(duration{&req.Timeout}, "timeout", "fail a task whose agent runs longer than `DURATION`")
	flags.StringVar(&req.BranchPrefix, "branch-prefix", "", "start the tasks' branch names with `PREFIX`")
	flags.StringVar(&req.Base, "base", "", "start the tasks from `REF` instead of trunk")
	flags.BoolVar(&req.Push, "push", false, "split the tasks with other machines, and push their branches")
	offlineFlag(cmd, &req.Offline)
	dryRunFlag(cmd, &req.DryRun)
	return cmd
}

// onFailure is the flag that chooses between "keep" and "remove".
type onFailure struct{ remove *bool }

func (o onFailure) Type() string { return "string" }

func (o onFailure) String() string {
	if *o.remove {
		return "remove"
	}
	return "keep"
}

func (o onFailure) Set(value string) error {
	if value != "keep" && value != "remove" {
		return errors.New("expected keep or remove")
	}
	*o.remove = value == "remove"
	return nil
}

// roundsFlag is the flag that takes a number of rounds. Its value stays nil if the flag is not given.
type roundsFlag struct{ value **int }

func (r roundsFlag) Type() string { return "int" }

func (r roundsFlag) String() string {
	if *r.value == nil {
		return "0"
	}
	return strconv.Itoa(**r.value)
}

func (r roundsFlag) Set(given string) error {
	count, err := config.ParseRounds(given)
	if err != nil {
		return err
	}
	*r.value = &count
	return nil
}
