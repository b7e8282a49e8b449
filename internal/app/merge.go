package app

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/api"
	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/handler/merge"
	"github.com/activework/activework/internal/hook"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/result"
	"github.com/activework/activework/internal/runner"
	"github.com/activework/activework/internal/shell"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/task"
	"github.com/activework/activework/internal/trunk"
	"github.com/activework/activework/internal/workspace"
)

// MergeRequest says which branches to land, and how.
type MergeRequest struct {
	// Names are worktrees or branches.
	Names []string
	merge.Request
	// Landed, if set, is told of each branch as soon as it has been dealt with.
	Landed func(merge.Merged, result.Outcome)
}

// Merged is the result of landing one branch.
type Merged = merge.Merged

// Merge lands branches on trunk, and removes them and their worktrees. It goes
// on after a branch that cannot land.
func (s *Session) Merge(ctx context.Context, req MergeRequest) (*api.Merge, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	if req.Rebase && req.Squash {
		return nil, problem.New(problem.Usage, problem.BadUsage, "--rebase and --squash contradict each other: give one")
	}
	tasks, err := resolveMerges(ctx, w, req.Names)
	if err != nil {
		return nil, err
	}
	if req.Verify, err = hook.Command(w, hook.Verify, req.Verify); err != nil {
		return nil, err
	}
	var all result.Outcome
	var failures []*problem.Error
	for i := 0; i < len(tasks) && ctx.Err() == nil; i++ {
		outcome, err := mergeOne(ctx, w, &tasks[i], req)
		all.Add(outcome)
		if err != nil {
			failure := problem.From(err)
			failure.Kind = problem.Failed
			failures = append(failures, failure)
			tasks[i].Status = task.NeedsAttention
			tasks[i].Detail = failure.Message
		}
	}
	answer := &api.Merge{Tasks: api.Each(tasks, api.NewTask), Outcome: s.front.Outcome(all, req.DryRun)}
	if len(failures) > 0 {
		return answer, problem.Join(failures)
	}
	return answer, context.Cause(ctx)
}

// resolveMerges resolves every name before anything is merged, into a pending task with its branch.
func resolveMerges(ctx context.Context, w *workspace.Workspace, names []string) ([]task.Task, error) {
	snap, err := snapshot.Load(ctx, w)
	if err != nil {
		return nil, err
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return nil, err
	}
	var tasks []task.Task
	for _, name := range names {
		branch, err := merge.Resolve(snap, branches, name)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, task.Task{ID: name, Branch: branch, Status: task.Pending})
	}
	return tasks, nil
}

func mergeOne(ctx context.Context, w *workspace.Workspace, t *task.Task, req MergeRequest) (result.Outcome, error) {
	merged, err := merge.Land(ctx, w, t.Branch, req.Request)
	t.Worktree = merged.Worktree
	if exit, exited := errors.AsType[*shell.Exit](err); exited {
		t.ExitCode = &exit.Code
		err = fmt.Errorf("%s was not merged: %w", t.Branch, err)
	}
	if err != nil {
		return result.Outcome{}, err
	}
	t.Status = task.Completed
	t.Detail = merged.How
	t.Merged = !req.DryRun
	t.ExitCode = new(0)

	outcome, err := merge.TearDown(ctx, w, merged, req.DryRun)
	if req.Landed != nil {
		req.Landed(merged, outcome)
	}
	if len(outcome.Removed) > 0 || !disk.Exists(t.Worktree) {
		t.Worktree = ""
	}
	if req.DryRun || merged.Empty {
		return outcome, err
	}
	return outcome, errors.Join(err, runner.NoteMerged(ctx, w, merged, t.Worktree == ""))
}
