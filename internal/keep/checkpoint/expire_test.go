package checkpoint_test

import (
	"testing"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/rescue"
)

func TestCheckpointsThinOutWithAgeAndThenExpire(t *testing.T) {
	t.Parallel()
	now := time.Date(2026, 3, 31, 0, 0, 0, 0, time.UTC)
	expiry := checkpoint.Expiry{Now: now, Before: now.AddDate(0, 0, -30)}
	var list []checkpoint.Checkpoint
	for at := now.Add(-time.Minute); at.After(now.AddDate(0, 0, -40)); at = at.Add(-time.Minute) {
		list = append(list, checkpoint.Checkpoint{Manifest: rescue.Manifest{ID: at.String(), At: at}, Seen: at})
	}
	const pinned, current = 5000, 6000
	list[pinned].HasMessage = true
	due := map[string]bool{}
	for _, saved := range expiry.Due(list, list[current].ID) {
		due[saved.ID] = true
	}
	if due[list[pinned].ID] || due[list[current].ID] || due[list[0].ID] {
		t.Error("a pinned, the current or the newest checkpoint is due")
	}
	// One a minute for two hours, one in ten minutes for the rest of a day, and then one a day.
	if kept, want := len(list)-len(due), 119+22*6+29+2; kept != want {
		t.Errorf("%d are kept, want %d", kept, want)
	}
}
