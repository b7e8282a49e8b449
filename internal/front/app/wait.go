package app

import (
	"context"

	"github.com/activework/activework/internal/agents/live"
	"github.com/activework/activework/internal/front/api"
)

// WaitRequest says which agents Wait waits for.
type WaitRequest = live.WaitRequest

// Wait waits until agents have stopped working.
func (s *Session) Wait(ctx context.Context, req WaitRequest) (*api.Waited, error) {
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	agents, err := live.Wait(ctx, v, req)
	if err != nil && len(agents) == 0 {
		return nil, err
	}
	return &api.Waited{Agents: api.Each(agents, api.NewAgentState)}, err
}
