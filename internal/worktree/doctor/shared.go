package doctor

import (
	"context"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
)

// ExamineShared says what is wrong with the sharing of claims. It uses the network, so it runs outside the lock.
func ExamineShared(ctx context.Context, w *workspace.Workspace) []*Finding {
	if !w.SharesClaims() {
		return nil
	}
	if _, err := view.Load(ctx, w); err != nil { // Examine has reported this.
		return nil
	}
	d := new(diagnosis)
	readErr, writeErr := share.Probe(ctx, w)
	switch {
	case readErr != nil:
		d.problem(SharedUnreadable, "The shared claims cannot be read: %s", withAdvice(readErr))
	case problem.Is(writeErr, problem.RefRefused):
		d.problem(RefRefused, "Claims cannot be shared: %s", withAdvice(writeErr))
	case writeErr != nil:
		d.problem(ReadOnly, "Claims cannot be shared: %s", withAdvice(writeErr))
	}

	v, err := view.Load(ctx, w)
	if err != nil {
		return d.findings
	}
	entries, _ := share.Publishable(ctx, v, board.Holder{Clone: v.Shared.Clone}) // The probe has met the same error.
	for _, entry := range entries {
		if _, why := view.StandingOf(v.Shared.Board, entry); why != "" {
			d.problem(Clash, "Claim %s holds only on this machine: %s", entry.ID, why).
				hint(problem.RunOn("give it up", "release", entry.ID), problem.RunOn("or take it", "claim", entry.ID, "--force"))
		}
	}
	return d.findings
}

func withAdvice(err error) string {
	message := problem.Summary(err)
	for _, detail := range problem.From(err).Details {
		message += "; " + detail.Text
	}
	return message
}
