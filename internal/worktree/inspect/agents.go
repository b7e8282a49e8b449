package inspect

import (
	"slices"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/occupancy"
)

// FindAgentsToEnd finds the agents that start has launched in the worktree, if the removal is by name.
// It leaves out the caller, and agents on other machines.
func (r *Removal) FindAgentsToEnd(v *view.View) {
	if !r.ByName || r.Tree == nil {
		return
	}
	// As with stop, ending another owner's agent needs --force. Ignoring the claim is not enough.
	if r.Lift.Claim && !r.Lift.InUse && slices.ContainsFunc(r.Tree.Claims, v.BlocksCaller) {
		return
	}
	agents, _ := v.Roster().In(r.Tree.Admin) // An agent whose record cannot be read counts like any other process.
	r.AgentsToEnd = view.Select(agents, func(a roster.Agent) bool {
		return a.WasLaunched() && a.IsRunning() && a.Launch.Process.Alive() && !v.IsCaller(a)
	})
}

// withoutAgentsToEnd returns the processes that will still run once the agents have been ended.
func (r *Removal) withoutAgentsToEnd(users []occupancy.Process) []occupancy.Process {
	for _, agent := range r.AgentsToEnd {
		users = slices.DeleteFunc(slices.Clone(users), func(user occupancy.Process) bool {
			return agent.Launch.Includes(user.PID) || occupancy.IsGoneOrExiting(user.PID)
		})
	}
	return users
}
