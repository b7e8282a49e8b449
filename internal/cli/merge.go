package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/activework/activework/internal/disk"
	workspace "github.com/activework/activework/internal/operations"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/runner"
	"github.com/activework/activework/internal/shell"
)

type mergeJSON struct {
	Tasks []taskJSON `json:"tasks"`
	*outcomeJSON
}

func (a *app) mergeCommand() *cobra.Command {
	var opts workspace.MergeOptions
	cmd := &cobra.Command{
		Use:   "merge NAME...",
		Short: "Land branches on trunk, and remove them and their worktrees",
		Long: `Land branches on trunk, and remove them and their worktrees.

The result is built and verified aside, so a conflict or a failed check leaves
trunk and your checkout as they were. Nothing is pushed. A worktree that is
claimed, in use or dirty stays.`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: a.completeNames,
	}
	cmd.RunE = a.inRepo(func(ctx context.Context, w *workspace.Workspace, _ string) (err error) {
		if opts.Rebase && opts.Squash {
			return problem.New(problem.Usage, problem.BadUsage, "--rebase and --squash contradict each other: give one")
		}
		for _, name := range cmd.Flags().Args() {
			err = cmp.Or(err, w.CheckMerge(ctx, name))
		}
		if err == nil {
			opts.Verify, err = w.Command(workspace.VerifyKey, opts.Verify)
		}
		if err != nil {
			return err
		}
		return a.mergeAll(ctx, w, cmd.Flags().Args(), opts)
	})
	flags := cmd.Flags()
	flags.BoolVar(&opts.Rebase, "rebase", false, "replay the branch's commits on trunk")
	flags.BoolVar(&opts.Squash, "squash", false, "land the branch as one commit")
	flags.StringVar(&opts.Verify, "verify", "", "check the result with `CMD`, instead of the configured verify")
	dryRunFlag(cmd, &opts.DryRun)
	return cmd
}

// mergeAll goes on after a branch that cannot land.
func (a *app) mergeAll(ctx context.Context, w *workspace.Workspace, names []string, opts workspace.MergeOptions) error {
	var tasks []runner.Task
	var all workspace.Outcome
	var failures []*problem.Error
	for _, name := range names {
		task := runner.Task{ID: name, Status: runner.Pending}
		if ctx.Err() == nil {
			outcome, err := a.mergeOne(ctx, w, &task, opts)
			if all.Add(outcome); err != nil {
				failure := problem.From(err)
				task.Status, task.Detail, failure.Kind = runner.NeedsAttention, failure.Message, problem.Failed
				failures = append(failures, failure)
			}
		}
		tasks = append(tasks, task)
	}
	a.answer = &mergeJSON{each(tasks, newTaskJSON), a.outcomeJSON(all, opts.DryRun)}
	return cmp.Or(problem.Join(failures), context.Cause(ctx))
}

func (a *app) mergeOne(ctx context.Context, w *workspace.Workspace, task *runner.Task, opts workspace.MergeOptions) (workspace.Outcome, error) {
	m, err := w.Merge(ctx, task.ID, opts)
	task.Branch, task.Worktree = m.Branch, m.Worktree
	if exit, ok := errors.AsType[*shell.Exit](err); ok {
		task.ExitCode, err = &exit.Code, fmt.Errorf("%s was not merged: %w", m.Branch, err)
	}
	if err != nil {
		return workspace.Outcome{}, err
	}
	task.Status, task.Detail, task.Merged, task.ExitCode = runner.Completed, m.How, !opts.DryRun, new(0)
	switch {
	case m.Already:
		a.say(fmt.Sprintf("Nothing to merge from %s (%s)", m.Branch, m.How))
	case opts.DryRun:
		a.say(fmt.Sprintf("Would land %s on %s (%s)", m.Branch, m.Trunk, m.How))
	default:
		a.say(fmt.Sprintf("Landed %s on %s (%s)", m.Branch, m.Trunk, m.How))
	}
	outcome, err := w.TearDown(ctx, m, opts.DryRun)
	if a.showOutcome(a.say, outcome, opts.DryRun); len(outcome.Removed) > 0 || !disk.Exists(task.Worktree) {
		task.Worktree = ""
	}
	if !opts.DryRun && !m.Empty {
		err = errors.Join(err, runner.NoteMerged(ctx, w, m.Branch, m.How, task.Worktree == ""))
	}
	return outcome, err
}
