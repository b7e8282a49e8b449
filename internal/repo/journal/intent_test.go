package journal

import (
	"testing"

	"github.com/activework/activework/internal/sys/record"
)

func TestAnIntentThatCannotBeFinishedIsRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		intent         Intent
		newer, damaged bool
	}{
		"whole":             {intent: Intent{Kind: Create, Create: new(CreateIntent)}},
		"unknown kind":      {intent: Intent{Kind: "teleport"}, newer: true},
		"no kind":           {intent: Intent{Create: new(CreateIntent)}, damaged: true},
		"another operation": {intent: Intent{Kind: Advance, Create: new(CreateIntent)}, damaged: true},
	} {
		if err := c.intent.check("path"); record.IsNewer(err) != c.newer || record.IsDamaged(err) != c.damaged {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
