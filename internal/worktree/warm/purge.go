package warm

import (
	"context"

	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/spare"
)

// Purge deletes every spare that nobody has used, and lists the others as kept.
func Purge(ctx context.Context, w *workspace.Workspace) (outcome result.Outcome) {
	pool := w.Spares()
	if !disk.Exists(pool.Dir()) {
		return outcome
	}
	turn, err := waitTurn(ctx, w)
	if err != nil {
		outcome.Fail(err)
		return outcome
	}
	defer turn.End()
	outcome.Fail(pool.ForgetFailure())
	spares, err := pool.List()
	outcome.Fail(err)
	for _, s := range spares {
		size := s.Size()
		// A spare that is neither deleted nor kept is becoming a worktree just now.
		switch deleted, err := s.Discard(ctx); {
		case err != nil:
			outcome.Fail(err)
		case deleted:
			outcome.Add(result.Outcome{DroppedSpares: 1, SparesFreed: size})
		case s.Kept != nil:
			outcome.Add(outcomeOfKeeping(s, s.Kept))
		}
	}
	return outcome
}

// PreviewPurge returns what Purge would do, for a dry run.
func PreviewPurge(ctx context.Context, w *workspace.Workspace) (outcome result.Outcome) {
	spares, err := w.Spares().List()
	outcome.Fail(err)
	for _, s := range spares {
		size := s.Size()
		if why := s.ReasonToKeep(ctx); why != nil {
			outcome.Add(outcomeOfKeeping(s, why))
		} else {
			outcome.Add(result.Outcome{DroppedSpares: 1, SparesFreed: size})
		}
	}
	return outcome
}

// outcomeOfKeeping lists a spare that stays.
func outcomeOfKeeping(s *spare.Spare, why *spare.Reason) result.Outcome {
	kept := result.Kept{Worktree: s.Path(), Reason: why.Code, Detail: "a spare, but " + why.Detail, Hints: []problem.Hint{DeleteHint(s)}}
	return result.Outcome{Kept: []result.Kept{kept}}
}

// DeleteHint tells the user how to delete a spare that was kept.
func DeleteHint(s *spare.Spare) problem.Hint {
	return problem.Shell("once you have what you need from it", "rm", "-rf", s.Path())
}
