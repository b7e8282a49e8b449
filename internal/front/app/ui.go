package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
)

// WithLog returns the same session, with another log for its requests.
func (s *Session) WithLog(log workspace.Log) *Session {
	repository := *s.repository
	repository.Log = log
	return &Session{repository: &repository, front: s.front}
}

// Stamps returns a value that changes with a claim, a task, a commit or the set of
// worktrees, but not with an edit to a file. It is only a hint, and starts no process.
func (s *Session) Stamps() []disk.Stamp {
	common := s.repository.Repo.Common
	registry := filepath.Join(common, "worktrees")
	paths := []string{common, registry, filepath.Join(common, "refs", "heads"), filepath.Join(s.repository.State.Dir, "tasks")}
	for _, name := range claimfile.FileNames {
		paths = append(paths, filepath.Join(s.Root(), name))
	}
	admins, _ := os.ReadDir(registry)
	for _, admin := range admins {
		paths = append(paths, filepath.Join(registry, admin.Name()))
	}
	var stamps []disk.Stamp
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamps = append(stamps, disk.StampOf(info))
		}
	}
	return stamps
}

// AutoCheckpoint saves the worktrees at these paths. It skips a worktree that is gone, or
// that another command is changing. A failure in one worktree does not stop the others.
func (s *Session) AutoCheckpoint(ctx context.Context, paths []string, cause string) error {
	v, err := s.read(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, path := range paths {
		tree := v.TreeAt(path)
		if tree == nil || tree.Record().Scratch || v.UnfinishedAt(path) != nil || v.CheckUsable(tree) != nil {
			continue
		}
		_, err := undo.Save(ctx, v, tree, checkpoint.Cause{Text: cause})
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}
