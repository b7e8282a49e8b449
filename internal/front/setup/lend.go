package setup

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/agents/agent"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/yamldoc"
)

// Claude Code takes its hooks from the worktree that it has entered. Until the
// settings with ours are committed, a worktree that it makes gets them on loan.

// localSettings are Claude Code's settings that are not meant to be committed.
const localSettings = ".claude/settings.local.json"

// lentSettings returns settings that have our hooks and nothing else.
func lentSettings() ([]byte, error) {
	file, err := parseJSONFile(nil, false)
	if err != nil {
		return nil, err
	}
	err = new(plan).addHooks(file.root(), agent.Claude)
	return file.encode(), err
}

// LendHooks gives our hooks to a worktree whose settings lack them, if the main checkout's have them.
func LendHooks(ctx context.Context, repo *git.Repo, worktree string) error {
	local := filepath.Join(worktree, localSettings)
	if !hasOurHooks(repo.Root) || hasOurHooks(worktree) || !disk.Exists(filepath.Join(worktree, ".git")) {
		return nil
	}
	if disk.Exists(local) || disk.Real(local) != local {
		return fmt.Errorf("its own settings lack them; commit %s", agent.Claude.Settings)
	}
	settings, err := lentSettings()
	if err != nil {
		return err
	}
	ignored, err := repo.In(worktree).Ignores(ctx, localSettings)
	if err == nil && !ignored {
		err = repo.Exclude(filepath.Join(repo.Root, localSettings))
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
	return slices.ContainsFunc([]string{agent.Claude.Settings, localSettings}, func(file string) bool {
		data, _ := yamldoc.ReadFile(filepath.Join(checkout, file))
		return bytes.Contains(data, []byte(agent.Claude.Command()))
	})
}

// TakeBackHooks deletes what LendHooks has written, unless that has been changed since.
func TakeBackHooks(worktree string) error {
	local := filepath.Join(worktree, localSettings)
	lent, err := lentSettings()
	if present, _ := yamldoc.ReadFile(local); err != nil || !bytes.Equal(present, lent) {
		return err
	}
	if err := disk.Remove(local); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(local)) // Only if it is empty.
	return nil
}
