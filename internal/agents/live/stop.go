package live

import (
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
)

// Stop takes a checkpoint, and ends an agent that start has launched. Its worktree and its claim stay.
func Stop(ctx context.Context, v *view.View, target NamedAgent) (NamedAgent, error) {
	switch {
	case !target.IsRunning():
		return target, nil
	case !target.WasLaunched():
		return target, problem.New(problem.Refused, problem.NotOurs, "The agent in %s was started by hand, so quit it by hand", target.Name).
			Detail("agent", target.String())
	}
	if err := takeCheckpoint(ctx, v, target.Agent, "before stop"); err != nil {
		return target, fmt.Errorf("%s was not stopped, since %w", target.Name, err)
	}

	occupancy.Stop(shell.Grace, func() []int { return processesOf(context.WithoutCancel(ctx), target.Launch) })
	var err error
	target.Agent, err = reload(v.Roster(), target.Agent)
	if err != nil {
		return target, err
	}
	if target.IsRunning() {
		return target, problem.New(problem.Failed, problem.InUse, "the agent in %s cannot be ended from here: its process is %d on %s",
			target.Name, target.Launch.Process.PID, target.Launch.Process.Host)
	}
	return target, nil
}

// processesOf lists the launched program, and every process that has inherited its mark.
func processesOf(ctx context.Context, launch roster.Launch) []int {
	pids := occupancy.Marked(ctx, markOf(launch))
	if launch.Started && launch.Process.Alive() && !slices.Contains(pids, launch.Process.PID) {
		pids = append(pids, launch.Process.PID)
	}
	return pids
}

// takeCheckpoint takes a checkpoint of an agent's checkout, if that is still there.
func takeCheckpoint(ctx context.Context, v *view.View, a roster.Agent, cause string) error {
	tree := checkoutOf(v, a)
	if tree == nil || v.FolderIsGone(tree) {
		return nil
	}
	if entry := v.UnfinishedAt(tree.Path); entry != nil {
		return entry.UnfinishedError()
	}
	if err := v.CheckUsable(tree); err != nil {
		return err
	}
	_, err := undo.Save(ctx, v, tree, checkpoint.Cause{Text: cause})
	return err
}
