// Package live is the commands for interactive agents: it starts them, sends them messages, waits for them and stops them.
// The package roster keeps their records, and their hooks keep those up to date.
//
// Start reading at Plan and Launch.Run, and at Send.
package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
)

// Named is an agent, and the name of what it works on.
type Named struct {
	Name string
	roster.Agent
}

// Find returns the agent that works on the worktree or the claim with a name. It may have exited.
// If there is none, the error has the code problem.NoAgent.
func Find(v *view.View, name, command string) (Named, error) {
	target, err := v.Find(name, command)
	if err != nil {
		return Named{}, err
	}
	all, err := v.Roster().All()
	if err != nil {
		return Named{}, err
	}
	if found := roster.First(v.AgentsOf(target, all)); found != nil {
		return Named{Name: target.Name, Agent: *found}, nil
	}
	if !target.Found() {
		return Named{}, problem.New(problem.Failed, problem.NoAgent, "there is no agent or worktree named %q", name).Hint(problem.Run("list them", "status"))
	}
	return Named{}, problem.New(problem.Failed, problem.NoAgent, "no agent has been seen in %s", target.Name).
		Hint(problem.RunOn("start one", "start", target.Name))
}

// Others lists every running agent but the caller.
func Others(v *view.View) ([]Named, error) {
	all, err := v.Roster().All()
	var others []Named
	for _, a := range all {
		if tree := checkoutOf(v, a); tree != nil && a.IsRunning() && !v.IsCaller(a) {
			others = append(others, Named{Name: v.NameOf(tree), Agent: a})
		}
	}
	return others, err
}

func checkoutOf(v *view.View, a roster.Agent) *view.Tree {
	trees := v.AllTrees()
	if at := slices.IndexFunc(trees, func(tree *view.Tree) bool { return tree.Admin == a.Admin }); at >= 0 {
		return trees[at]
	}
	return nil
}

// pollInterval is how often a record is read while a command waits for it to change.
const pollInterval = 100 * time.Millisecond

// poll calls done until it reports true or fails, or the time is up. A limit of 0 is none.
func poll(ctx context.Context, limit time.Duration, done func() (bool, error)) (inTime bool, err error) {
	var timeUp <-chan time.Time
	if limit > 0 {
		timeUp = time.After(limit)
	}
	for pause := pollInterval / 8; ; pause = min(2*pause, pollInterval) {
		if finished, err := done(); finished || err != nil {
			return finished, err
		}
		select {
		case <-ctx.Done():
			return false, context.Cause(ctx)
		case <-timeUp:
			return done()
		case <-time.After(pause):
		}
	}
}

// reload reads an agent's record again, wherever the agent has moved. An agent whose record is gone has exited.
func reload(store roster.Store, earlier roster.Agent) (roster.Agent, error) {
	current, err := store.Reload(earlier)
	if !errors.Is(err, roster.ErrGone) {
		return current, err
	}
	all, err := store.All()
	if at := slices.IndexFunc(all, func(a roster.Agent) bool { return a.ID == earlier.ID }); at >= 0 {
		return all[at], nil
	}
	earlier.Launch.Over = true
	return earlier, err
}

// Stop takes a checkpoint, and ends an agent that start has launched. Its worktree and its claim stay.
func Stop(ctx context.Context, v *view.View, target Named) (Named, error) {
	switch {
	case !target.IsRunning():
		return target, nil
	case !target.WasLaunched():
		return target, problem.New(problem.Refused, problem.NotOurs, "The agent in %s was started by hand, so quit it by hand", target.Name).
			Detail("agent", target.String())
	}
	if err := saveWork(ctx, v, target.Agent, "before stop"); err != nil {
		return target, fmt.Errorf("%s was not stopped, since %w", target.Name, err)
	}

	var err error
	occupancy.Stop(shell.Grace, func() []int {
		pids := occupancy.Marked(context.WithoutCancel(ctx), markOf(target.Launch))
		if program := target.Launch.Process; target.Launch.Started && program.Alive() && !slices.Contains(pids, program.PID) {
			pids = append(pids, program.PID)
		}
		return pids
	})
	if target.Agent, err = reload(v.Roster(), target.Agent); err == nil && target.IsRunning() {
		err = problem.New(problem.Failed, problem.InUse, "the agent in %s cannot be ended from here: its process is %d on %s",
			target.Name, target.Launch.Process.PID, target.Launch.Process.Host)
	}
	return target, err
}

// saveWork takes a checkpoint of an agent's checkout, if that is still there.
func saveWork(ctx context.Context, v *view.View, a roster.Agent, cause string) error {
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
