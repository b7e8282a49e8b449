package app

import (
	"context"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/keep/undo"
)

type (
	// CheckpointRequest says what Checkpoint saves.
	CheckpointRequest = undo.CheckpointRequest
	// UndoRequest says where Undo goes back to.
	UndoRequest = undo.Request
)

// Checkpoint saves the state of one checkout, or of all.
func (s *Session) Checkpoint(ctx context.Context, req CheckpointRequest) (*api.Checkpoints, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	saved, err := undo.Checkpoint(ctx, w, req)
	return api.NewCheckpoints(saved), err
}

// Undo saves the present state of a checkout, and goes back to an earlier one.
func (s *Session) Undo(ctx context.Context, req UndoRequest) (*api.Undone, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	done, err := undo.Undo(ctx, w, req)
	if err != nil {
		return nil, err
	}
	return s.front.Undone(done, req.DryRun), nil
}

// Checkpoints lists the checkpoints of a checkout. The name may be "".
func (s *Session) Checkpoints(ctx context.Context, name string) (*api.CheckpointList, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	listing, err := undo.List(ctx, w, name)
	if err != nil {
		return nil, err
	}
	return api.NewCheckpointList(listing), nil
}
