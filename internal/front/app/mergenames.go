package app

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/merge"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/work/runner"
	"github.com/activework/activework/internal/work/task"
)

// chooseBranches finds the branches that the request means, and checks that they may land.
func (m *merging) chooseBranches(ctx context.Context, v *view.View) error {
	branches, err := trunk.List(ctx, m.w)
	if err != nil {
		return err
	}
	if m.gate, err = runner.NewMergeGate(ctx, v, branches); err != nil {
		return err
	}
	if m.All {
		for _, t := range m.gate.Ready(ctx) {
			m.tasks = append(m.tasks, task.Task{ID: t.ID, Branch: t.Branch, Status: task.Pending})
		}
		return nil
	}
	return m.chooseByName(ctx, v, branches)
}

func (m *merging) chooseByName(ctx context.Context, v *view.View, branches *trunk.Branches) error {
	for _, name := range m.Names {
		branch, err := merge.Resolve(v, branches, name)
		if problem.Is(err, problem.NotFound) {
			branch, err = resolveTask(ctx, v, branches, name, err)
		}
		if err != nil {
			return err
		}
		if !slices.Contains(m.branches(), branch) {
			m.tasks = append(m.tasks, task.Task{ID: name, Branch: branch, Status: task.Pending})
		}
	}
	named := m.branches()
	for _, branch := range named {
		if err := m.gate.CheckNamed(ctx, branch, named); err != nil {
			return err
		}
		if err := m.runSkippedHooks(ctx, v, branch); err != nil {
			return err
		}
	}
	return nil
}

// runSkippedHooks has git's hooks judge the commits of a task that did not finish.
func (m *merging) runSkippedHooks(ctx context.Context, v *view.View, branch string) error {
	if m.SkipHooks || m.DryRun {
		return nil
	}
	err := runner.RunSkippedHooks(ctx, m.w, branch)
	if problem.Is(err, problem.Policy) {
		return problem.From(err).Hint(problem.Again("to merge without git's hooks", "merge", v.NameOfBranch(branch), "--skip-hooks"))
	}
	return err
}

// putNeedsFirst moves each task before the tasks that build on it, and otherwise keeps the order.
// A branch would else land the work of a later one, which may yet be refused.
func (m *merging) putNeedsFirst() {
	var ordered []task.Task
	seen := map[string]bool{}
	var add func(task.Task)
	add = func(t task.Task) {
		if seen[t.Branch] {
			return
		}
		seen[t.Branch] = true
		for _, other := range m.tasks {
			if slices.Contains(m.needs[t.Branch], other.Branch) {
				add(other)
			}
		}
		ordered = append(ordered, t)
	}
	for _, t := range m.tasks {
		add(t)
	}
	m.tasks = ordered
}

// branches lists the branches that have been chosen.
func (m *merging) branches() []string {
	return api.Each(m.tasks, func(t task.Task) string { return t.Branch })
}

// resolveTask returns the branch of the task with an id, or else notFound.
func resolveTask(ctx context.Context, v *view.View, branches *trunk.Branches, id string, notFound error) (string, error) {
	branch, err := runner.BranchOf(ctx, v, id)
	if err != nil {
		return "", err
	}
	if branch == "" {
		return "", notFound
	}
	return merge.Resolve(v, branches, git.Heads+branch)
}
