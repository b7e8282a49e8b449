package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/front/app"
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
retry what has not completed.`,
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
	flags.StringVar(&req.Agent, "agent", "", "run `CMD` for each task, instead of the configured agent")
	flags.BoolVar(&req.Merge, "merge", false, "merge each finished task into trunk")
	flags.StringVar(&req.Verify, "verify", "", "check each merge with `CMD`, instead of the configured verify")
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
