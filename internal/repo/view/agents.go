package view

import (
	"slices"

	"github.com/activework/activework/internal/agents/roster"
)

// Roster returns the store of the live agents' records.
func (v *View) Roster() roster.Store { return roster.Store{Common: v.Workspace.Repo.Common} }

// AgentsOf picks the agents that work on a target: those in its checkout, and
// those that have claimed it from another checkout.
func (v *View) AgentsOf(target Target, all []roster.Agent) []roster.Agent {
	return Select(all, func(a roster.Agent) bool {
		holds := func(claim *Claim) bool {
			if a.Process.PID != 0 {
				return a.Process.Is(claim.Identity)
			}
			return a.HasReported() && claim.Owner == a.SessionOwner()
		}
		return target.Tree != nil && a.Admin == target.Tree.Admin || a.IsRunning() && slices.ContainsFunc(target.Claims, holds)
	})
}

// OtherAgentsIn returns the running agents that work on a checkout, apart from the caller.
func (v *View) OtherAgentsIn(tree *Tree) ([]roster.Agent, error) {
	read := func() ([]roster.Agent, error) { return v.Roster().In(tree.Admin) }
	if len(tree.Claims) > 0 { // The holder may be in any checkout.
		read = v.Roster().All
	}
	all, err := read()
	agents := v.AgentsOf(Target{Tree: tree, Claims: tree.Claims}, all)
	return Select(agents, func(a roster.Agent) bool { return a.IsRunning() && !v.IsCaller(a) }), err
}

// IsCaller reports whether the caller is this agent, or a command that the agent runs.
func (v *View) IsCaller(a roster.Agent) bool {
	w := v.Workspace
	if a.StartedThisProcess() || a.Process.PID != 0 && a.Process.Is(w.Agent) {
		return true
	}
	// A sandbox hides the agent's process, and a server runs many agents in one.
	return a.HasReported() && (w.AgentSession == a.SessionOwner() || w.IsAgent && w.Owner == a.SessionOwner())
}

// Sender names the caller for an agent that gets a message.
func (v *View) Sender() string {
	if here := v.Here(); here != nil {
		return v.Workspace.Owner + " in the worktree " + v.NameOf(here)
	}
	return v.Workspace.Owner
}
