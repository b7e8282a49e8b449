package view

import (
	"cmp"
	"os"
	"strings"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// TiedToOtherProcess reports whether --pid has tied a claim to a running process that the caller
// does not work for. Such a claim is not the caller's, even with the same owner or from inside the worktree.
func (v *View) TiedToOtherProcess(claim *Claim) bool {
	return claim.Alive() && !claim.Dead() && !v.worksForProcess(claim) && !v.isTaskOrAgentClaim(claim)
}

// worksForProcess reports whether the caller is the claim's process, descends from it,
// gave its pid, or is the agent that started it.
func (v *View) worksForProcess(claim *Claim) bool {
	w := v.Workspace
	if w.ClaimPID == claim.PID || claim.IsOrIsAncestorOf(os.Getpid()) {
		return true
	}
	// An agent may give the pid of its shell or its server, and its hooks do not descend from those.
	isAgentsOwn := w.IsAgent && claim.Owner == w.Owner && agent.IsSessionOwner(w.Owner)
	return isAgentsOwn || w.Agent.IsOrIsAncestorOf(claim.PID)
}

// isTaskOrAgentClaim reports whether a claim is a task's or an agent's. We tie those to a process ourselves, without --pid.
func (v *View) isTaskOrAgentClaim(claim *Claim) bool {
	if claim.Run != "" {
		return true
	}
	client, isAgent := v.Workspace.State.AgentOf(claim.Identity)
	return isAgent && client.Owner == claim.Owner
}

// WhoHolds says who has a claim, for a refusal: the process that the claim is tied to, or else the owner.
func (v *View) WhoHolds(claim *Claim) string {
	if !v.TiedToOtherProcess(claim) {
		return cmp.Or(claim.Owner, "someone")
	}
	process := occupancy.Process{PID: claim.PID, Command: strings.Join(occupancy.CommandLine(claim.PID), " ")}
	return guard.Processes([]occupancy.Process{process})
}

// RefuseClaimed is the refusal to act on something that another owner has claimed.
func (v *View) RefuseClaimed(name string, claim *Claim) *problem.Error {
	return problem.New(problem.Refused, problem.Claimed, "%s is claimed by %s, not by %s", name, v.WhoHolds(claim), v.Workspace.Owner).
		Detail("owner", guard.Holder(claim.Claim))
}
