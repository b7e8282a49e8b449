package agent_test

import (
	"os"
	"testing"

	"github.com/activework/activework/internal/agents/agent"
)

func TestOnlyVariablesThatTheUserHasSetAreKept(t *testing.T) {
	for value, wantKept := range map[string]bool{"": false, "$GH_TOKEN": false, "token": true} {
		t.Setenv("GH_TOKEN", value)
		agent.UnsetBlankVariables()
		if _, kept := os.LookupEnv("GH_TOKEN"); kept != wantKept {
			t.Errorf("%q: kept is %t", value, kept)
		}
	}
}
