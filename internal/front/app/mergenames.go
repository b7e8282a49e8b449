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
		ready, err := m.gate.Ready(ctx)
		for _, t := range ready {
			m.tasks = append(m.tasks, task.Task{ID: t.ID, Branch: t.Branch, Status: task.Pending})
		}
		return err
	}
	if len(m.Names) == 0 {
		return m.chooseByGuess(ctx, v, branches)
	}
	return m.chooseByName(ctx, v, branches, m.Names)
}

// chooseByGuess finds the worktree that the caller means, as other commands do.
func (m *merging) chooseByGuess(ctx context.Context, v *view.View, branches *trunk.Branches) error {
	target, err := v.Pick("", "merge")
	if err != nil {
		return err
	}
	if target.Name == "" {
		return problem.New(problem.Usage, problem.BadUsage, "there is no worktree to merge: name a branch or a task, or give --all")
	}
	if err := m.gate.CheckReady(v.BranchOf(target, branches)); err != nil {
		return err
	}
	return m.chooseByName(ctx, v, branches, []string{target.Name})
}

func (m *merging) chooseByName(ctx context.Context, v *view.View, branches *trunk.Branches, names []string) error {
	for _, name := range names {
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
	}
	return nil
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
