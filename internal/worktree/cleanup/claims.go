package cleanup

import (
	"context"
	"fmt"
	"time"

	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/inspect"
)

// releaseAbandoned releases the claims whose process has ended, and with --stale the idle ones.
// Age only ever releases a claim. The guards still decide about its worktree.
func (s *sweep) releaseAbandoned(ctx context.Context) error {
	var abandoned []*view.Claim
	reasons := map[string]string{}
	for _, claim := range s.view.Claims {
		if why := s.whyAbandoned(ctx, claim); why != "" {
			abandoned = append(abandoned, claim)
			reasons[claim.ID] = why
		}
	}
	if s.DryRun {
		s.view.DropClaims(abandoned...)
	} else if len(abandoned) > 0 {
		err := txn.Change(ctx, s.w, func(_ context.Context, tx *txn.Tx) error {
			s.view = tx.View
			abandoned = tx.StillActive(abandoned)
			return tx.Release("", abandoned...)
		})
		if err != nil {
			return err
		}
	}
	for _, claim := range abandoned {
		s.outcome.Released = append(s.outcome.Released, result.Released{ID: claim.ID, Why: reasons[claim.ID]})
	}
	return nil
}

// whyAbandoned says why a claim counts as abandoned. It returns "" for a claim that stays.
func (s *sweep) whyAbandoned(ctx context.Context, claim *view.Claim) string {
	switch {
	case claim.Dead():
		return fmt.Sprintf("its process %d has ended", claim.PID)
	case s.Stale == 0 || !s.isStale(inspect.LastActive(claim, nil)):
		return ""
	case s.view.TiedToOtherProcess(claim):
		return ""
	case claim.Tree == nil:
		return "idle for " + text.Age(claim.ClaimedAt)
	case claim.Run != "": // A task run's claim lasts as long as the run, however long its agent thinks.
		return ""
	}
	facts := inspect.FactsAbout(ctx, s.view, claim.Tree)
	last := inspect.LastActive(claim, facts.Contents)
	occupied := len(facts.Users) > 0 || claim.Tree == s.view.Here()
	if facts.Err != nil || occupied || !s.isStale(last) {
		return ""
	}
	return "idle for " + text.Age(last)
}

func (s *sweep) isStale(lastActive time.Time) bool {
	return !lastActive.IsZero() && time.Since(lastActive) >= s.Stale
}
