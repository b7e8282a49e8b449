package app

import (
	"github.com/activework/activework/internal/agents/agenthook"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/occupancy"
)

// Server describes the client that has started this process as its MCP server.
type Server struct {
	// Process is the client's process, or zero if that is not known.
	Process occupancy.Identity
	// Owner is who the client acts as, unless its hooks have recorded an owner.
	Owner string
	// Session names the agent that makes one call, if the client has said.
	Session string
	// Fixed is set if Owner was given to the server itself. Owner then wins over the hooks' record.
	Fixed bool
}

// ForServer returns the session for the agent that calls the server, and the
// folder that the agent's last hook ran in, or "".
func (s *Session) ForServer(server Server) (session *Session, dir string) {
	caller, found := s.repository.State.CallingAgent(server.Session)
	if server.Fixed || !found {
		caller = state.Agent{Owner: server.Owner, Dir: caller.Dir}
	}
	if !server.Fixed && !found {
		caller.Process = server.Process
	}
	return &Session{repository: agenthook.AsAgent(s.repository, caller), front: s.front}, caller.Dir
}
