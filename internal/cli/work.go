package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/runner"
	"github.com/activework/activework/internal/spec"
	"github.com/activework/activework/internal/text"
)

// onFailure is the flag that chooses between "keep" and "remove".
type onFailure struct{ remove *bool }

func (o onFailure) Type() string { return "string" }

func (o onFailure) String() string {
	if *o.remove {
		return "remove"
	}
	return "keep"
}

func (o onFailure) Set(s string) error {
	if *o.remove = s == "remove"; s != o.String() {
		return errors.New("expected keep or remove")
	}
	return nil
}

func (a *app) workCommand() *cobra.Command {
	opts := runner.Options{Step: a.env.Step}
	cmd := &cobra.Command{
		Use:   "work SPEC...",
		Short: "Run a command once for each task, optionally in parallel worktrees",
		Long: `Run a command once for each task, optionally in parallel worktrees.

A SPEC is a Markdown file, or a folder of them. The command gets the spec on
stdin. Without --parallel, tasks run one by one in this checkout. With it, each
gets a worktree and a branch, and only the branch is left. Run it again to
retry what has not completed.`,
		Args: cobra.MinimumNArgs(1),
	}
	cmd.RunE = a.inRepo(func(ctx context.Context, w *workspace.Workspace, _ string) error {
		specs, err := loadSpecs(w, cmd.Flags().Args())
		if err == nil {
			err = resolveWork(w, &opts)
		}
		if err != nil {
			return err
		}
		result, err := runner.Run(ctx, w, specs, opts, a)
		if len(result.Tasks) == 0 {
			return err
		}
		a.answer = &tasksJSON{Tasks: each(result.Tasks, newTaskJSON), Log: result.Log}
		a.showTasks(result.Tasks, true)
		if err != nil || opts.DryRun {
			return err
		}
		return unfinishedTasks(result.Tasks)
	})
	flags := cmd.Flags()
	flags.Var(count{&opts.Parallel}, "parallel", "run up to `N` tasks at once, each in its own worktree")
	flags.Lookup("parallel").NoOptDefVal = "4"
	flags.StringVar(&opts.Agent, "agent", "", "run `CMD` for each task, instead of the configured agent")
	flags.BoolVar(&opts.Merge, "merge", false, "merge each finished task into trunk")
	flags.StringVar(&opts.Verify, "verify", "", "check each merge with `CMD`, instead of the configured verify")
	flags.Var(onFailure{&opts.RemoveFailed}, "on-failure", "`keep|remove` the worktree of a task that fails")
	flags.Var(span{&opts.Timeout}, "timeout", "fail a task whose agent runs longer than `DURATION`")
	flags.StringVar(&opts.BranchPrefix, "branch-prefix", "", "start the tasks' branch names with `PREFIX`")
	dryRunFlag(cmd, &opts.DryRun)
	return cmd
}

func loadSpecs(w *workspace.Workspace, paths []string) ([]spec.Spec, error) {
	specs, err := spec.Load(w.Dir(), paths)
	for _, path := range paths {
		if _, notNumber := strconv.Atoi(path); err != nil && notNumber == nil {
			return nil, problem.New(problem.Usage, problem.BadUsage, "%v; a number of tasks is written --parallel=%s", err, path)
		}
	}
	return specs, err
}

// resolveWork checks the options, and fills in the configured commands.
func resolveWork(w *workspace.Workspace, opts *runner.Options) (err error) {
	switch {
	case opts.Parallel == 0 && (opts.Merge || opts.BranchPrefix != ""):
		return problem.New(problem.Usage, problem.BadUsage, "--merge and --branch-prefix need branches: add --parallel, or --parallel=1 for one task at a time")
	case opts.Verify != "" && !opts.Merge:
		return problem.New(problem.Usage, problem.BadUsage, "--verify checks merges: add --merge")
	}
	if err := workspace.CheckName(opts.BranchPrefix + "task"); err != nil {
		return fmt.Errorf("--branch-prefix: %w", err)
	}
	if opts.Agent, err = w.Command(workspace.AgentKey, opts.Agent); err == nil && opts.Agent == "" {
		return problem.New(problem.Usage, problem.BadUsage, "there is no command to run: give --agent CMD, or set agent in .activework.yaml")
	}
	if err == nil && opts.Merge {
		opts.Verify, err = w.Command(workspace.VerifyKey, opts.Verify)
	}
	return err
}

func unfinishedTasks(tasks []runner.Task) error {
	left := slices.DeleteFunc(slices.Clone(tasks), func(t runner.Task) bool { return t.Status == runner.Completed || t.Status == runner.Cancelled })
	if len(left) == 0 {
		return nil
	}
	return problem.New(problem.Failed, problem.Incomplete, "%d of %s did not complete: %s", len(left), text.Count(len(tasks), "task"),
		text.Some(each(left, func(t runner.Task) string { return t.ID })))
}

// Lines describes a clean-up for a run's log.
func (a *app) Lines(outcome workspace.Outcome) []string {
	var lines []string
	a.showOutcome(func(line string, hints ...problem.Hint) {
		if len(hints) > 0 {
			line += " (" + hints[0].Label + ": " + a.command(hints[0]) + ")"
		}
		lines = append(lines, line)
	}, outcome, false)
	return lines
}
