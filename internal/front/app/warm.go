package app

import (
	"context"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/worktree/warm"
)

// Warm makes the spares that are missing, and waits for them.
func (s *Session) Warm(ctx context.Context) (*api.Warmed, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	ready, err := warm.Now(ctx, w)
	return &api.Warmed{Spares: ready}, err
}

// FillSpares is what a creation leaves to the background. Trusted is the prepare command that it trusted, or "".
func (s *Session) FillSpares(ctx context.Context, trusted string) error {
	w, err := s.begin(ctx)
	if err != nil {
		return err
	}
	return warm.Background(ctx, w, trusted)
}
