// Package live implements the commands for interactive agents: it starts them, sends them messages, waits for them and stops them.
// The package roster keeps their records, and their hooks keep those up to date.
//
// Start reading at Prepare and Launch.Run, and at Send.
package live

import (
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
)

// NamedAgent is an agent, with the name of the worktree or claim that it works on.
type NamedAgent struct {
	Name string
	roster.Agent
}

// Find returns the agent that works on the worktree or the claim with a name. It may have exited.
// Command is the aw command to suggest in hints. If there is no agent, the error has the code problem.NoAgent.
func Find(v *view.View, name, command string) (NamedAgent, error) {
	target, err := v.Find(name, command)
	if err != nil {
		return NamedAgent{}, err
	}
	all, err := v.Roster().All()
	if err != nil {
		return NamedAgent{}, err
	}
	if found := roster.Primary(v.AgentsOf(target, all)); found != nil {
		return NamedAgent{Name: target.Name, Agent: *found}, nil
	}
	if !target.Found() {
		return NamedAgent{}, problem.New(problem.Failed, problem.NoAgent, "there is no agent or worktree named %q", name).Hint(problem.Run("list them", "status"))
	}
	return NamedAgent{}, problem.New(problem.Failed, problem.NoAgent, "no agent has been seen in %s", target.Name).
		Hint(problem.RunOn("start one", "start", target.Name))
}

// OtherAgents lists every running agent but the caller.
func OtherAgents(v *view.View) ([]NamedAgent, error) {
	all, err := v.Roster().All()
	var others []NamedAgent
	for _, a := range all {
		if tree := checkoutOf(v, a); tree != nil && a.IsRunning() && !v.IsCaller(a) {
			others = append(others, NamedAgent{Name: v.NameOf(tree), Agent: a})
		}
	}
	return others, err
}

// checkoutOf returns the checkout that has an agent's record, or nil.
func checkoutOf(v *view.View, a roster.Agent) *view.Tree {
	for _, tree := range v.AllTrees() {
		if tree.Admin == a.Admin {
			return tree
		}
	}
	return nil
}
