package cli_test

import (
	"os"
	"testing"

	"github.com/activework/activework/internal/front/cli"
)

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	t.Parallel()
	if committed, err := os.ReadFile("../../../docs/commands.md"); err != nil || string(committed) != cli.Reference() {
		t.Errorf(`docs/commands.md is out of date (%v): run "go tool mage docs"`, err)
	}
}

func TestTheWrappersInTheMagefileAreCurrent(t *testing.T) {
	t.Parallel()
	if committed, err := os.ReadFile("../../../magefile_commands.go"); err != nil || string(committed) != cli.WrapperFile() {
		t.Errorf(`magefile_commands.go is out of date (%v): run "go tool mage docs"`, err)
	}
}
