package app

import (
	"context"

	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/keep/restore"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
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

// DropCheckpoints deletes all the checkpoints of a checkout. The name may be "".
func (s *Session) DropCheckpoints(ctx context.Context, name string) (*api.DroppedCheckpoints, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	done, err := undo.Drop(ctx, w, name)
	if err != nil {
		return nil, err
	}
	return &api.DroppedCheckpoints{Name: done.Name, Dropped: done.Dropped, Freed: done.Freed}, nil
}

// Undo saves the present state of a checkout, and goes back to an earlier one. It brings back a worktree that is gone.
func (s *Session) Undo(ctx context.Context, req UndoRequest) (*api.Undone, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	done, err := undo.Undo(ctx, w, req)
	if removed := findRemoved(ctx, w, req.Name, err); removed != nil {
		return s.undoRemoval(ctx, req, removed)
	}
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
	if removed := findRemoved(ctx, w, name, err); removed != nil {
		return nil, bringBackFirst(name)
	}
	if err != nil {
		return nil, err
	}
	return api.NewCheckpointList(listing), nil
}

// findRemoved returns what restore would bring back, if a command has failed because the named worktree is gone.
func findRemoved(ctx context.Context, w *workspace.Workspace, name string, failure error) *restore.Removed {
	mayBeGone := problem.Is(failure, problem.NotFound) || problem.Is(failure, problem.Missing) || problem.Is(failure, problem.Broken)
	if name == "" || !mayBeGone {
		return nil
	}
	removed, _ := restore.FindRemoved(ctx, w, name) // After an error, the command's own failure stands.
	return removed
}

func (s *Session) undoRemoval(ctx context.Context, req UndoRequest, removed *restore.Removed) (*api.Undone, error) {
	if req.To != "" || len(req.Paths) > 0 {
		return nil, bringBackFirst(req.Name)
	}
	if req.DryRun {
		return api.UndoneRemoval(removed.ID, &api.Restored{Name: removed.Name, Path: removed.Path}, true), nil
	}
	restored, err := s.Restore(ctx, RestoreRequest{Name: req.Name})
	if restored == nil {
		return nil, err
	}
	return api.UndoneRemoval(removed.ID, restored, false), err
}

func bringBackFirst(name string) error {
	return problem.New(problem.Failed, problem.NotFound, "the worktree %s is gone", name).Hint(problem.RunOn("bring it back first", "undo", name))
}
