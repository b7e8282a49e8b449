package cli_test

import (
	"os"
	"testing"

	"github.com/activework/activework/internal/cli"
)

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	if committed, err := os.ReadFile("../../docs/commands.md"); err != nil || string(committed) != cli.Reference() {
		t.Errorf(`docs/commands.md is out of date (%v): run "go tool mage docs"`, err)
	}
}
