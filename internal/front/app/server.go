package app

import (
	"github.com/activework/activework/internal/agents/agenthook"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/occupancy"
)

// Server is what is known of the client that has started this process as its server.
type Server struct {
	// Process is the client's, or zero if that is not known.
	Process occupancy.Identity
	// Owner is who it acts as if its hooks have named nobody.
	Owner string
	// Session names the agent that makes one call, if the client has said.
	Session string
	// Fixed is set if Owner was given for this very server, and so always holds.
	Fixed bool
}

// ForServer returns the session for the agent that a server works for, and the
// folder that its hooks last came from, or "".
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
