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
		if target.Tree != nil && a.Admin == target.Tree.Admin {
			return true
		}
		return a.IsRunning() && slices.ContainsFunc(target.Claims, func(claim *Claim) bool { return agentOwns(a, claim) })
	})
}

// agentOwns reports whether a claim is an agent's. It compares processes, or owners if the agent's process is not known.
func agentOwns(a roster.Agent, claim *Claim) bool {
	if a.Process.PID != 0 {
		return a.Process.Is(claim.Identity)
	}
	return a.HasReported() && claim.Owner == a.SessionOwner()
}

// OtherAgentsIn returns the running agents that work on a checkout, apart from the caller.
func (v *View) OtherAgentsIn(tree *Tree) ([]roster.Agent, error) {
	var candidates []roster.Agent
	var err error
	if len(tree.Claims) > 0 { // The claim's owner may be in any checkout.
		candidates, err = v.Roster().All()
	} else {
		candidates, err = v.Roster().In(tree.Admin)
	}
	agents := v.AgentsOf(Target{Tree: tree, Claims: tree.Claims}, candidates)
	return Select(agents, func(a roster.Agent) bool { return a.IsRunning() && !v.IsCaller(a) }), err
}

// IsCaller reports whether the caller is this agent, or a command that the agent runs.
func (v *View) IsCaller(a roster.Agent) bool {
	w := v.Workspace
	if a.StartedThisProcess() || a.Process.PID != 0 && a.Process.Is(w.Agent) {
		return true
	}
	// Compare the sessions too: a sandbox hides the agent's process, and a shared server runs many agents in one process.
	return a.HasReported() && (w.AgentSession == a.SessionOwner() || w.IsAgent && w.Owner == a.SessionOwner())
}

// Sender returns the name that the caller's messages are signed with.
func (v *View) Sender() string {
	if here := v.Here(); here != nil {
		return v.Workspace.Owner + " in the worktree " + v.NameOf(here)
	}
	return v.Workspace.Owner
}
