package app

import (
	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/front/api"
)

// Agents describes every live agent, keyed by Agent.Key. It starts no process, so it is much faster than Status.
func (s *Session) Agents() map[string]*api.Agent {
	all, _ := roster.Store{Common: s.repository.Repo.Common}.All() // Status reports a record that cannot be read.
	agents := map[string]*api.Agent{}
	for _, each := range all {
		described := api.NewAgent(&each)
		agents[described.Key] = described
	}
	return agents
}
