package migrate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// In format 1, these files in an admin directory held what are now keys of the worktree's record.
const (
	scopeFile     = "activework-scope.json"
	seriesFile    = "activework-checkpoints"
	setUpOwedFile = "activework-setup-owed"
)

var scopeFormat = record.Format[state.Scope]{Version: 1}

func (m migration) convertWorktrees(context.Context) error {
	registry := m.w.Repo.Registry()
	ids, err := disk.List(registry)
	if err != nil {
		return err
	}
	for _, id := range ids {
		admin := filepath.Join(registry, id)
		stored, _ := state.LoadWorktree(admin) // A worktree without a record belongs to no task.
		if err := errors.Join(m.moveSetUpList(admin, stored.Task), m.convertAdmin(admin)); err != nil {
			return fmt.Errorf("%s: %w", id, err)
		}
	}
	return nil
}

// convertAdmin moves the facts about one worktree into its record. The worktree may be in a rescue.
func (m migration) convertAdmin(admin string) error {
	scope, hasScope, err := scopeFormat.Load(filepath.Join(admin, scopeFile))
	if err != nil && !isUnreadable(err) {
		return err
	}
	series, err := disk.Read(filepath.Join(admin, seriesFile))
	if err != nil && !disk.Absent(err) {
		return err
	}
	needsSetUp := disk.Exists(filepath.Join(admin, setUpOwedFile))

	if hasScope || len(series) > 0 || needsSetUp {
		_, err := m.w.State.UpdateWorktree(admin, func(stored *state.Worktree) {
			if hasScope {
				stored.Scope = scope
			}
			if len(series) > 0 {
				stored.Checkpoints = string(series)
			}
			stored.NeedsSetUp = stored.NeedsSetUp || needsSetUp
		})
		if record.IsNewer(err) {
			return nil
		}
		if err != nil {
			return err
		}
		m.w.Step("worktree converted")
	}
	return removeAll(admin, scopeFile, seriesFile, setUpOwedFile)
}

func removeAll(dir string, names ...string) error {
	var err error
	for _, name := range names {
		if path := filepath.Join(dir, name); disk.Exists(path) {
			err = errors.Join(err, disk.Remove(path))
		}
	}
	return err
}
