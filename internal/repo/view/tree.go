package view

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
)

// Tree is a worktree and the claims that protect it.
type Tree struct {
	git.Worktree
	Claims []*Claim
	// Mirror is the copy of a claim that we wrote into the worktree's git lock, or nil.
	Mirror   *claimfile.Claim
	LockedAt time.Time

	record    *state.Worktree
	recordErr error
}

// Record returns what we stored about the worktree. A record that cannot be read is
// empty. The worktree then counts as unmanaged, so cleanup keeps it.
func (t *Tree) Record() state.Worktree {
	if t.record == nil {
		stored, err := state.LoadWorktree(t.Admin)
		t.record = &stored
		t.recordErr = err
	}
	return *t.record
}

// RecordErr says why the worktree's record cannot be read, or is nil.
func (t *Tree) RecordErr() error {
	t.Record()
	return t.recordErr
}

// SetRecord notes that the record was replaced.
func (t *Tree) SetRecord(stored state.Worktree) {
	t.record = &stored
	t.recordErr = nil
}

// CreatedByUs reports whether one of our commands made the worktree.
func (t *Tree) CreatedByUs() bool { return !t.Record().Created.IsZero() }

// HasForeignLock reports whether someone else has locked the worktree with git.
func (t *Tree) HasForeignLock() bool { return t.Locked && t.Mirror == nil }

// NeedsLock reports whether git's lock is missing or no longer mirrors the worktree's claim.
func (t *Tree) NeedsLock() bool {
	if len(t.Claims) == 0 || t.HasForeignLock() || !t.Claims[0].InFile() || t.Claims[0].InWorktreeFile() || t.Claims[0].Doubt != "" {
		return false
	}
	return t.Mirror == nil || t.Claims[0].LockReason(t.LockedAt) != t.LockReason
}

// HasStaleLock reports whether git's lock mirrors a claim that has ended.
func (t *Tree) HasStaleLock() bool { return t.Mirror != nil && len(t.Claims) == 0 }

// names returns the worktree's branch, if it has one, and its directory name.
func (t *Tree) names() []string {
	folder := filepath.Base(t.Path)
	if branch := t.WorkBranch(); branch != "" && branch != folder {
		return []string{branch, folder}
	}
	return []string{folder}
}

// Managed reports whether cleanup may remove the worktree without --all.
// Claiming a hand-made worktree does not make it managed.
func (v *View) Managed(tree *Tree) bool { return tree.CreatedByUs() || v.hasPrefix(tree.Branch) }

// CheckUsable refuses a worktree whose folder is gone or is no longer that worktree.
func (v *View) CheckUsable(tree *Tree) error {
	switch link, why := v.Link(tree); link {
	case git.Missing:
		name := v.NameOf(tree)
		return problem.New(problem.Refused, problem.Missing, "Worktree %s is registered at %s, but the folder is gone", name, tree.Path).
			Hint(problem.RunOn("unregister it", "release-and-cleanup", name), problem.RunOn("or rebuild it", "restore", name))
	case git.Broken:
		return problem.New(problem.Refused, problem.Broken, "Worktree %s is broken: %s", v.NameOf(tree), why).
			Hint(problem.Run("repair it", "doctor", "--fix"))
	}
	return nil
}

// CheckRoom refuses a path where no new worktree can go. A husk is no obstacle.
func (v *View) CheckRoom(path string) error {
	repo := v.Workspace.Repo
	if entry := v.UnfinishedAt(path); entry != nil {
		return entry.UnfinishedError()
	}
	if tree := v.TreeContaining(path); tree != nil {
		return problem.New(problem.Refused, problem.Exists, "The path %s belongs to the worktree %s", path, v.NameOf(tree))
	}
	if disk.Within(repo.Common, path) || disk.Within(path, repo.Root) {
		return problem.New(problem.Failed, problem.BadConfig, "a worktree cannot go at %s: change worktree_path in .activework.yaml", path)
	}
	if rescue.IsHusk(path) || isVacant(path) {
		return nil
	}
	return problem.New(problem.Failed, problem.Exists, "%s already exists and is not a worktree of this repository: move it, or use another name", path)
}

// isVacant reports whether there is nothing at path, or an empty folder.
func isVacant(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return disk.Absent(err)
	}
	names, err := disk.List(path)
	return err == nil && len(names) == 0
}

// VacantHusks returns the recorded husks that no process is in any more.
func (v *View) VacantHusks(ctx context.Context) ([]string, error) {
	if len(v.Ledger.Husks) == 0 {
		return nil, nil
	}
	paths := slices.Sorted(maps.Keys(v.Ledger.Husks))
	users, err := occupancy.Scan(ctx, paths)
	if err != nil {
		return nil, err
	}
	return Select(paths, func(path string) bool {
		return len(users[path]) == 0 && path != v.Workspace.Husk && v.UnfinishedAt(path) == nil && len(v.Inside(path)) == 0
	}), nil
}

// FolderIsGone reports whether nothing is left of a worktree's folder, or only the empty folder itself.
func (v *View) FolderIsGone(tree *Tree) bool {
	link, _ := tree.Link()
	return link != git.Linked && isVacant(tree.Path) && v.FindMovedFolder(tree) == ""
}

// CheckoutOf describes a worktree to the store of checkpoints.
func (v *View) CheckoutOf(tree *Tree) checkpoint.Checkout {
	return checkpoint.Checkout{Name: v.NameOf(tree), Worktree: tree.Worktree, SlugSeed: tree.SlugSeed()}
}

// Users finds the processes in every checkout. A process that the calling agent has started counts as the caller's.
func (v *View) Users(ctx context.Context) (occupancy.Users, error) {
	users, err := occupancy.Scan(ctx, v.Paths())
	for _, processes := range users {
		for i, process := range processes {
			processes[i].Caller = process.Caller || v.Workspace.Agent.IsOrIsAncestorOf(process.PID)
		}
	}
	return users, err
}
