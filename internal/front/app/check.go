package app

import (
	"context"

	"github.com/activework/activework/internal/agents/check"
	"github.com/activework/activework/internal/agents/conflicts"
	"github.com/activework/activework/internal/front/api"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// CheckRequest says which paths to check.
type CheckRequest struct {
	Paths []string
	// Staged checks what a commit would change.
	Staged bool
	// Index is the index file that git has given its hook, or "".
	Index string
}

// Check says whether the caller may write some paths. If not, the refusal comes with the answer.
func (s *Session) Check(ctx context.Context, req CheckRequest) (*api.Checked, error) {
	if len(req.Paths) == 0 && !req.Staged {
		return nil, problem.New(problem.Usage, problem.BadUsage, "give the paths to check, or --staged")
	}
	v, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	blocked, err := check.Paths(ctx, v, req.Paths)
	if err != nil {
		return nil, err
	}
	if req.Staged {
		staged, err := check.Staged(ctx, v, req.Index)
		if err != nil {
			return nil, err
		}
		blocked = append(blocked, staged...)
	}
	return s.front.Checked(blocked), check.Refusal(v, blocked)
}

// ConflictsRequest says which worktrees to compare.
type ConflictsRequest = conflicts.Request

// Conflicts forecasts which worktrees would not merge. A conflict is an error.
func (s *Session) Conflicts(ctx context.Context, req ConflictsRequest) (*api.Conflicts, error) {
	w, err := s.begin(ctx)
	if err != nil {
		return nil, err
	}
	if err := refreshShared(ctx, w, req.Fetch); err != nil {
		return nil, err
	}
	v, err := view.Load(ctx, w)
	if err != nil {
		return nil, err
	}
	forecast, err := conflicts.Forecast(ctx, v, req)
	if forecast == nil {
		return nil, err
	}
	if err == nil && len(forecast.Conflicts) > 0 {
		err = problem.New(problem.Failed, problem.Conflict, "found %s", text.Count(len(forecast.Conflicts), "conflict"))
	}
	return api.NewConflicts(forecast), err
}
