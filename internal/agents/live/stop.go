package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
)

var beforeStop = checkpoint.Cause{Text: "before stop"}

// Stop takes a checkpoint, and ends an agent that start has launched. Its worktree and its claim stay.
// Without force, it refuses if another owner has claimed the worktree.
func Stop(ctx context.Context, v *view.View, target NamedAgent, force bool) (NamedAgent, error) {
	switch {
	case !target.IsRunning():
		return target, nil
	case !target.WasLaunched():
		return target, problem.New(problem.Refused, problem.NotOurs, "The agent in %s was started by hand, so quit it by hand", target.Name).
			Detail("agent", target.String())
	}
	if err := checkOwner(v, target); err != nil && !force {
		return target, err
	}
	if err := takeCheckpoint(ctx, v, target.Agent, beforeStop); err != nil {
		return target, fmt.Errorf("%s was not stopped, since %w", target.Name, err)
	}

	return endAndWait(ctx, v.Roster(), target)
}

// checkOwner refuses an agent whose worktree another owner has claimed. An agent may always stop itself.
func checkOwner(v *view.View, target NamedAgent) error {
	tree := checkoutOf(v, target.Agent)
	if tree == nil || v.IsCaller(target.Agent) {
		return nil
	}
	others := view.Select(tree.Claims, v.BlocksCaller)
	if len(others) == 0 {
		return nil
	}
	return v.RefuseClaimed(v.NameOf(tree), others[0]).Hint(problem.RunOn("stop its agent anyway", "stop", target.Name, "--force"))
}

// StopForRemoval is Stop for an agent whose worktree is about to be removed. It does not check the owner,
// and goes on if no checkpoint can be taken: the removal's guards protect the claim and the files.
func StopForRemoval(ctx context.Context, v *view.View, target NamedAgent) error {
	if err := takeCheckpoint(ctx, v, target.Agent, beforeStop); err != nil {
		v.Workspace.Log.Warn(err.Error())
	}
	_, err := endAndWait(ctx, v.Roster(), target)
	return err
}

// launcherPatience is how long a launcher may take to finish, after its agent has ended.
const launcherPatience = 10 * time.Second

// endAndWait ends the agent's processes. It then waits for the launcher, which takes a last checkpoint.
func endAndWait(ctx context.Context, store roster.Store, target NamedAgent) (NamedAgent, error) {
	updated, err := store.Update(ctx, target.Agent, func(a *roster.Agent) { a.Launch.Stopped = true })
	if err != nil && !errors.Is(err, roster.ErrGone) {
		return target, fmt.Errorf("stop the agent in %s: %w", target.Name, err)
	}
	launch := updated.Launch
	endProcesses(context.WithoutCancel(ctx), launch)
	if !launch.Launcher.IsOrIsAncestorOf(os.Getpid()) {
		_, _ = poll(ctx, launcherPatience, func() (bool, error) { return !launch.Launcher.Runs(), nil })
	}

	target.Agent, err = reload(store, target.Agent)
	if err != nil {
		return target, err
	}
	if target.IsRunning() {
		// Otherwise a later crash would pass for this stop. The error below matters more than a failure here.
		_, _ = store.Update(ctx, target.Agent, func(a *roster.Agent) { a.Launch.Stopped = false })
		return target, problem.New(problem.Failed, problem.InUse, "the agent in %s cannot be ended from here: its process is %d on %s",
			target.Name, launch.Process.PID, launch.Process.Host)
	}
	return target, nil
}

// endProcesses ends the processes of a launch. It remembers each one, since a child is no longer a descendant once its parent has ended.
func endProcesses(ctx context.Context, launch roster.Launch) {
	seen := map[int]occupancy.Identity{}
	occupancy.Stop(shell.Grace, func() []int {
		for _, pid := range launch.Processes(ctx) {
			if process, err := occupancy.Identify(pid); err == nil {
				seen[pid] = process
			}
		}
		maps.DeleteFunc(seen, func(_ int, process occupancy.Identity) bool { return !process.Runs() })
		return slices.Collect(maps.Keys(seen))
	})
}
