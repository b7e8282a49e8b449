package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
)

// OwnWorkRequest names the work in one worktree.
type OwnWorkRequest struct {
	Name string
	// Parent is the branch that the worktree is stacked on. The default is trunk.
	Parent string
}

// Diff is how a worktree's files differ from its base, committed or not.
type Diff struct {
	Patch string
	// Cut is set if the patch was too long, and Patch has only its start.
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
		return nil, fmt.Errorf("compare %s with its base: %w", req.Name, err)
	}
	status, err := work.git.Status(ctx, git.StatusOptions{Submodules: "all"})
	if err != nil {
		return nil, fmt.Errorf("list the untracked files in %s: %w", req.Name, err)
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
			return nil, fmt.Errorf("read the untracked file %s: %w", path, err)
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
		onto = cmp.Or(branches.Tip(req.Parent), branches.RemoteBranchOf(req.Parent).Tip)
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
