package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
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

// AutoCheckpoint saves the worktrees at these paths. One that is being changed by
// another command, or is gone, is passed over. One that fails does not stop the others.
func (s *Session) AutoCheckpoint(ctx context.Context, paths []string, cause string) error {
	v, err := s.read(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, path := range paths {
		tree := v.TreeAt(path)
		if tree == nil || tree.Record().Scratch || v.Busy(path) != nil || v.CheckUsable(tree) != nil {
			continue
		}
		_, err := undo.Save(ctx, v, tree, checkpoint.Cause{Text: cause})
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// OwnWorkRequest names the work in one worktree.
type OwnWorkRequest struct {
	Name string
	// Parent is the branch that it is stacked on. The default is trunk.
	Parent string
}

// Diff is how a worktree's files differ from its base, committed or not.
type Diff struct {
	Patch string
	// Cut is set if the patch is only the start.
	Cut bool
	// NotShown lists the untracked paths that the patch leaves out.
	NotShown []string
}

// The limits of what Diff and Commits return.
const (
	maxPatchBytes = 256 << 10
	maxNewFiles   = 20
	maxCommits    = 200
)

// Diff compares a worktree with the commit at which its work began. It changes nothing.
func (s *Session) Diff(ctx context.Context, req OwnWorkRequest) (*Diff, error) {
	work, err := s.findWork(ctx, req)
	if err != nil {
		return nil, err
	}
	patch, err := work.git.PatchSince(ctx, work.base, maxPatchBytes)
	if err != nil {
		return nil, err
	}
	status, err := work.git.Status(ctx, git.StatusOptions{Submodules: "all"})
	if err != nil {
		return nil, err
	}
	diff := &Diff{Patch: patch}
	for i, path := range status.Untracked {
		room := maxPatchBytes - len(diff.Patch)
		info, err := os.Lstat(filepath.Join(work.tree.Path, path))
		if err != nil || i >= maxNewFiles || !info.Mode().IsRegular() || info.Size() >= int64(room) {
			diff.NotShown = append(diff.NotShown, path)
			continue
		}
		added, err := work.git.PatchAdding(ctx, path, room)
		if err != nil {
			return nil, err
		}
		diff.Patch += added
	}
	diff.Cut = len(diff.Patch) >= maxPatchBytes
	return diff, nil
}

// Commits describes a worktree's own commits, one to a line and newest first.
func (s *Session) Commits(ctx context.Context, req OwnWorkRequest) ([]string, error) {
	work, err := s.findWork(ctx, req)
	if err != nil {
		return nil, err
	}
	return work.git.OneLineLog(ctx, work.base, maxCommits)
}

// ownWork is a worktree, and the commit at which its work began.
type ownWork struct {
	tree *view.Tree
	git  git.Git
	base string
}

func (s *Session) findWork(ctx context.Context, req OwnWorkRequest) (ownWork, error) {
	v, tree, err := s.findWorktree(ctx, req.Name, "path")
	if err != nil {
		return ownWork{}, err
	}
	branches, err := trunk.List(ctx, v.Workspace)
	if err != nil {
		return ownWork{}, err
	}
	onto := ""
	if req.Parent != "" {
		onto = cmp.Or(branches.Tip(req.Parent), branches.CopyOf(req.Parent).Tip)
	}
	if onto == "" {
		start, err := branches.Start(ctx)
		if err != nil {
			return ownWork{}, err
		}
		onto = start.Commit
	}
	work := ownWork{tree: tree, git: v.Workspace.Repo.Pinned(tree.Admin, tree.Path)}
	work.base, err = work.git.CommonAncestor(ctx, []string{"HEAD", onto})
	if err == nil && work.base == "" {
		err = fmt.Errorf("%s shares no history with %s", req.Name, cmp.Or(req.Parent, branches.Trunk))
	}
	return work, err
}
