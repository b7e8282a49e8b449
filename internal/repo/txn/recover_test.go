package txn

import (
	"testing"

	"github.com/activework/activework/internal/repo/journal"
)

func TestEveryKindOfIntentHasARecovery(t *testing.T) {
	t.Parallel()
	for _, kind := range journal.Kinds {
		if recoveries()[kind] == nil {
			t.Errorf("nothing finishes an interrupted %s", kind)
		}
	}
}
