package agenthook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// Claude Code reads its hooks from the worktree that it has entered. If the user
// has not committed the settings with our hooks, a new worktree lacks them. So we
// write the hooks to the worktree's local settings, and delete that file afterwards.

// lentSettings returns settings that have these hooks and nothing else. takeBackHooks
// recognises the file by these bytes, so the layout must not change.
func lentSettings(hooks []agent.Hook) ([]byte, error) {
	oneLine := agent.Claude.SettingsWith(hooks) + "\n"
	var settings bytes.Buffer
	err := json.Indent(&settings, []byte(oneLine), "", "  ")
	return settings.Bytes(), err
}

// lendHooks gives our hooks to a worktree whose settings lack them, if the main checkout has the hooks.
func lendHooks(ctx context.Context, repo *git.Repo, worktree string) error {
	local := filepath.Join(worktree, agent.ClaudeLocalSettings)
	if !hasOurHooks(repo.Root) || hasOurHooks(worktree) || !disk.Exists(filepath.Join(worktree, ".git")) {
		return nil
	}
	if disk.Exists(local) || disk.Real(local) != local {
		return fmt.Errorf("its own settings lack them; commit %s", agent.Claude.Settings)
	}
	settings, err := lentSettings(agent.Claude.Hooks)
	if err != nil {
		return err
	}
	ignored, err := repo.In(worktree).Ignores(ctx, agent.ClaudeLocalSettings)
	if err == nil && !ignored {
		err = repo.Exclude(filepath.Join(repo.Root, agent.ClaudeLocalSettings))
	}
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(local), 0o777); err != nil {
		return err
	}
	return disk.Write(local, settings, disk.WriteOptions{Volatile: true})
}

func hasOurHooks(checkout string) bool {
	return slices.ContainsFunc([]string{agent.Claude.Settings, agent.ClaudeLocalSettings}, func(file string) bool {
		data, _ := yamldoc.ReadFile(filepath.Join(checkout, file))
		return bytes.Contains(data, []byte(agent.Claude.Command()))
	})
}

// takeBackHooks deletes the file that lendHooks wrote, unless someone has changed the file.
func takeBackHooks(worktree string) error {
	local := filepath.Join(worktree, agent.ClaudeLocalSettings)
	present, _ := yamldoc.ReadFile(local)
	// An earlier release has lent fewer hooks. New hooks go at the end of the list.
	count := min(bytes.Count(present, []byte(agent.Claude.Command())), len(agent.Claude.Hooks))
	lent, err := lentSettings(agent.Claude.Hooks[:count])
	if err != nil || count == 0 || !bytes.Equal(present, lent) {
		return err
	}
	if err := disk.Remove(local); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(local)) // Only if it is empty.
	return nil
}
