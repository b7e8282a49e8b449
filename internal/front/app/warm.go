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

// FillSpares makes the missing spares in the background, after a worktree was created.
// trusted is the prepare command that the creating command trusted, or "".
func (s *Session) FillSpares(ctx context.Context, trusted string) error {
	w, err := s.begin(ctx)
	if err != nil {
		return err
	}
	return warm.Background(ctx, w, trusted)
}
