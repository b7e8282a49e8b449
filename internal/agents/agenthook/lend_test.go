package agenthook

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/dev/repotest"
	"github.com/activework/activework/internal/front/setup"
	"github.com/activework/activework/internal/sys/disk"
)

func TestOnlyTheSettingsThatWeWroteAreTakenBack(t *testing.T) {
	t.Parallel()
	// Released builds lent exactly what init writes into an empty repository.
	root := t.TempDir()
	_, err := setup.Init(t.Context(), root, setup.Options{Claude: true})
	repotest.Must(t, err)
	lent, err := os.ReadFile(filepath.Join(root, agent.Claude.Settings))
	repotest.Must(t, err)

	fewer, err := lentSettings(agent.Claude.Hooks[:6])
	repotest.Must(t, err)

	local := filepath.Join(root, agent.ClaudeLocalSettings)
	for content, wantKept := range map[string]bool{string(lent): false, string(fewer): false, string(lent) + "\n": true, "{}": true} {
		repotest.Must(t, os.WriteFile(local, []byte(content), 0o666))
		repotest.Must(t, takeBackHooks(root))
		repotest.Equal(t, "kept "+content, disk.Exists(local), wantKept)
	}
}
