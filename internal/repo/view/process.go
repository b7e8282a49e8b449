package view

import (
	"cmp"
	"os"
	"strings"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/worktree/guard"
)

// HeldByOtherProcess reports whether --pid has tied a claim to a running process that the
// caller does not work for. Neither the same owner nor standing in the worktree makes it theirs.
func (s *View) HeldByOtherProcess(claim *Claim) bool {
	return claim.Alive() && !claim.Dead() && !s.worksForProcess(claim) && !s.tiedWithoutPIDFlag(claim)
}

// worksForProcess reports whether the caller is on the side of a claim's process.
func (s *View) worksForProcess(claim *Claim) bool {
	w := s.Workspace
	if w.ClaimPID == claim.PID || claim.IsOrStarted(os.Getpid()) {
		return true
	}
	// An agent may name its shell or its server, from which its hooks do not descend.
	isAgentsOwn := w.IsAgent && claim.Owner == w.Owner && agent.IsSessionOwner(w.Owner)
	return isAgentsOwn || w.Agent.IsOrStarted(claim.PID)
}

// tiedWithoutPIDFlag reports whether a claim is a task's or an agent's, which we have tied to its process ourselves.
func (s *View) tiedWithoutPIDFlag(claim *Claim) bool {
	if claim.Run != "" {
		return true
	}
	client, isAgent := s.Workspace.State.AgentOf(claim.Identity)
	return isAgent && client.Owner == claim.Owner
}

// WhoHolds names what keeps a claim from the caller: its process, or else its owner.
func (s *View) WhoHolds(claim *Claim) string {
	if !s.HeldByOtherProcess(claim) {
		return cmp.Or(claim.Owner, "someone")
	}
	process := occupancy.Process{PID: claim.PID, Command: strings.Join(occupancy.CommandLine(claim.PID), " ")}
	return guard.Processes([]occupancy.Process{process})
}
