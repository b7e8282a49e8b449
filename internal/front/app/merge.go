package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/merge"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/work/runner"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/hook"
)

// MergeRequest says which branches to land, and how.
type MergeRequest struct {
	// Names are worktrees, branches or tasks.
	Names []string
	// All lands every completed task instead.
	All bool
	// Batch verifies the branches together, and not one by one.
	Batch  bool
	DryRun bool
	merge.Request
	// Landed, if set, is called for each branch as soon as the branch has landed, or needed no merge.
	Landed func(merge.Merged, result.Outcome)
}

// Merged is the result of landing one branch.
type Merged = merge.Merged

// Merge lands branches on trunk, and removes them and their worktrees. It goes
// on after a branch that cannot land.
func (s *Session) Merge(ctx context.Context, req MergeRequest) (*api.Merge, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	w, finishUpkeep := txn.WithRareUpkeep(v.Workspace)
	defer finishUpkeep(ctx)
	m := &merging{MergeRequest: req, w: w}
	if err := m.prepare(ctx, v); err != nil {
		return nil, err
	}
	if req.DryRun {
		if m.Forecast, err = merge.NewForecast(m.w); err != nil {
			return nil, err
		}
		defer m.Forecast.Close()
	}
	if req.Batch && !req.DryRun {
		m.landInBatches(ctx)
	} else if err := m.landInTurn(ctx); err != nil {
		return nil, err
	}
	sendUnlessDry(ctx, m.w, req.DryRun)
	answer := &api.Merge{Tasks: api.Each(m.tasks, api.NewTask), Outcome: s.front.Outcome(m.outcome, req.DryRun)}
	if len(m.failures) > 0 {
		return answer, problem.Join(m.failures)
	}
	return answer, context.Cause(ctx)
}

// merging is one request being carried out.
type merging struct {
	MergeRequest
	w    *workspace.Workspace
	gate *runner.MergeGate
	// tasks has an entry for each branch. needs maps a branch to the branches that it depends on.
	tasks    []task.Task
	needs    map[string][]string
	outcome  result.Outcome
	failures []*problem.Error
}

// prepare checks the request, and resolves every name before anything is merged.
func (m *merging) prepare(ctx context.Context, v *view.View) (err error) {
	switch {
	case m.Rebase && m.Squash:
		return problem.New(problem.Usage, problem.BadUsage, "--rebase and --squash contradict each other: give one")
	case m.All && len(m.Names) > 0:
		return problem.New(problem.Usage, problem.BadUsage, "--all and a name contradict each other: give one")
	}
	if err := m.chooseBranches(ctx, v); err != nil {
		return err
	}
	m.Check = m.gate.CheckNoNotes
	m.Message = m.gate.Message
	m.needs = map[string][]string{}
	for _, t := range m.tasks {
		m.needs[t.Branch] = m.gate.Needs(ctx, t.Branch)
	}
	m.putNeedsFirst()
	m.GivenVerify = m.Verify
	m.Verify, err = hook.Command(m.w, hook.Verify, m.Verify)
	return err
}

// landInTurn lands one branch after another.
func (m *merging) landInTurn(ctx context.Context) (err error) {
	if len(m.tasks) > 1 && !m.DryRun {
		if m.Series, err = merge.NewSeries(ctx, m.w, m.branches()); err != nil {
			return err
		}
	}
	for i := 0; i < len(m.tasks) && ctx.Err() == nil; i++ {
		if t := &m.tasks[i]; !m.blockIfDependencyFailed(t) {
			merged, err := merge.Land(ctx, m.w, t.Branch, m.Request)
			m.recordResult(ctx, t, merged, err)
		}
	}
	return nil
}

// blockIfDependencyFailed blocks a task whose dependency did not land, and reports whether it did so. The task's branch
// contains the dependency's work, so merging the branch would land that work too.
func (m *merging) blockIfDependencyFailed(t *task.Task) bool {
	missing := slices.IndexFunc(m.tasks, func(other task.Task) bool {
		return slices.Contains(m.needs[t.Branch], other.Branch) && other.Status != task.Completed && other.Status != task.Pending
	})
	if missing < 0 {
		return false
	}
	t.Status = task.Blocked
	t.Detail = "it depends on " + m.tasks[missing].ID + ", which did not land"
	m.failures = append(m.failures, problem.New(problem.Failed, problem.Incomplete, "%s was not merged: %s", t.ID, t.Detail))
	return true
}

// recordResult notes the result of one branch's merge, and removes the branch if it has landed. If the merge has
// failed, mergeErr says why.
func (m *merging) recordResult(ctx context.Context, t *task.Task, merged merge.Merged, mergeErr error) {
	if err := m.recordAndTearDown(ctx, t, merged, mergeErr); err != nil {
		failure := problem.From(err)
		if !merge.IsRefusedForContent(failure) {
			failure.Kind = problem.Failed
		}
		m.failures = append(m.failures, failure)
		t.Status = task.NeedsAttention
		t.Detail = failure.Message
	}
}

func (m *merging) recordAndTearDown(ctx context.Context, t *task.Task, merged merge.Merged, err error) error {
	t.Worktree = merged.Worktree
	if exit, exited := errors.AsType[*shell.Exit](err); exited {
		t.ExitCode = &exit.Code
		err = fmt.Errorf("%s was not merged: %w", t.Branch, err)
	}
	if err != nil && !m.DryRun && ctx.Err() == nil {
		return errors.Join(err, runner.NoteNotMerged(ctx, m.w, t.Branch, err))
	}
	if err != nil {
		return err
	}
	t.Status = task.Completed
	t.Detail = merged.How
	t.Merged = !m.DryRun && !merged.Empty
	t.ExitCode = new(0)
	outcome, err := merge.TearDown(ctx, m.w, merged, merge.TearDownOptions{DryRun: m.DryRun, Release: m.Release})
	m.outcome.Add(outcome)
	if m.Landed != nil {
		m.Landed(merged, outcome)
	}
	if len(outcome.Removed) > 0 || !disk.Exists(t.Worktree) {
		t.Worktree = ""
	}
	if !t.Merged {
		return err
	}
	return errors.Join(err, runner.NoteMerged(ctx, m.w, merged))
}
