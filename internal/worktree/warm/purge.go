package warm

import (
	"context"

	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/spare"
)

// Purge drops every spare that nobody has used, and lists the others as kept.
func Purge(ctx context.Context, w *workspace.Workspace, dryRun bool) (outcome result.Outcome) {
	pool := w.Spares()
	if !disk.Exists(pool.Dir()) {
		return outcome
	}
	if !dryRun {
		turn, err := awaitTurn(ctx, w)
		if err != nil {
			outcome.Fail(err)
			return outcome
		}
		defer turn.End()
		outcome.Fail(pool.ForgetTrouble())
	}
	spares, err := pool.List()
	outcome.Fail(err)
	for _, s := range spares {
		outcome.Add(purgeOne(ctx, s, dryRun))
	}
	return outcome
}

func purgeOne(ctx context.Context, s *spare.Spare, dryRun bool) result.Outcome {
	size := s.Size()
	var dropped bool
	var err error
	if dryRun {
		s.Kept = s.ReasonToKeep(ctx)
		dropped = s.Kept == nil
	} else {
		dropped, err = s.Discard(ctx)
	}
	switch {
	case err != nil:
		return result.Outcome{Failures: []error{err}}
	case dropped:
		return result.Outcome{DroppedSpares: 1, SparesFreed: size}
	case s.Kept == nil: // It is becoming a worktree just now.
		return result.Outcome{}
	}
	kept := result.Kept{Worktree: s.Path(), Reason: s.Kept.Code, Detail: "a spare, but " + s.Kept.Detail, Hints: []problem.Hint{DeleteHint(s)}}
	return result.Outcome{Kept: []result.Kept{kept}}
}

// DeleteHint tells the user how to be rid of a spare that was kept.
func DeleteHint(s *spare.Spare) problem.Hint {
	return problem.Shell("once you have what you need from it", "rm", "-rf", s.Path())
}
