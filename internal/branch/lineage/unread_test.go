package lineage_test

import (
	"os"
	"testing"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/repo/state"
)

// Git fails on a commit that does not exist, so the answer shows whether git was asked.
func TestHoldsUnreadAsksGitOnlyAfterAReviewAndFailsClosed(t *testing.T) {
	const missing = "1111111111111111111111111111111111111111"
	w := repotest.New(t).Open("me")
	if unread, err := lineage.HasUnread(t.Context(), w, missing); unread || err != nil {
		t.Errorf("with no review: got %v, %v, want false and no error", unread, err)
	}

	repotest.Must(t, os.MkdirAll(w.State.Dir, 0o777))
	repotest.Must(t, w.State.SaveLedger(&state.Ledger{PullCommits: map[string]state.PullCommit{missing: {}}}))
	if unread, err := lineage.HasUnread(t.Context(), w, missing); !unread || err == nil {
		t.Errorf("after a review: got %v, %v, want true and an error", unread, err)
	}
}
