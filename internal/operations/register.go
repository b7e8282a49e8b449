package operations

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/state"
)

// creation is the intent to make a worktree.
type creation struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Temp is where it is registered first, if a husk stands at Path.
	Temp string `json:"temp,omitempty"`
	// Branch is "" for a scratch worktree, which is detached and unclaimed.
	Branch    string `json:"branch,omitempty"`
	NewBranch bool   `json:"new_branch,omitempty"`
	Base      string `json:"base,omitempty"`
	Head      string `json:"head"`
	// Remote is the remote whose branch of the same name is tracked.
	Remote   string `json:"remote,omitempty"`
	Claim    string `json:"claim,omitempty"`
	HadClaim bool   `json:"had_claim,omitempty"`
	Task     string `json:"task,omitempty"`
	// Lock is the reason that git's lock has at first. It marks the admin directory as this one's.
	Lock string `json:"lock"`
}

func unfinished(entry *state.Entry[intent]) error {
	return problem.New(problem.Refused, guard.InProgress, "The %s has not finished", entry.Intent).Hint(problem.Run("details", "doctor"))
}

// makeRoom checks that a worktree can go at path. If a husk is there, it is
// emptied of anything written into it, and stays for the processes in it.
func (tx *tx) makeRoom(ctx context.Context, path string) (husk bool, err error) {
	if err := tx.checkRoom(path); err != nil {
		return false, err
	}
	if husk = rescue.IsHusk(path); husk {
		err = tx.emptyHusk(ctx, path)
	}
	return husk, err
}

func (v *view) checkRoom(path string) error {
	if entry := v.busy(path); entry != nil {
		return unfinished(entry)
	}
	if t, inside := disk.Enclosing(v.byPath, path); inside {
		return problem.New(problem.Refused, problem.Exists, "The path %s belongs to the worktree %s", path, v.nameOf(t))
	}
	if disk.Within(v.w.repo.Common, path) || disk.Within(path, v.w.repo.Root) {
		return problem.New(problem.Failed, problem.BadConfig, "a worktree cannot go at %s: change worktree_path in .activework.yaml", path)
	}
	if rescue.IsHusk(path) {
		return nil
	}
	info, err := os.Lstat(path)
	if names, _ := disk.List(path); disk.Absent(err) || err == nil && info.IsDir() && len(names) == 0 {
		return nil
	}
	return problem.New(problem.Failed, problem.Exists, "%s already exists and is not a worktree of this repository: move it, or use another name", path)
}

// register records the intent, makes the branch and adds the worktree to git's
// registry, with no files yet. After an error, a returned intent must be rolled back.
func (tx *tx) register(ctx context.Context, c *creation, lock string) (*tree, *state.Entry[intent], error) {
	w := tx.w
	husk, err := tx.makeRoom(ctx, c.Path)
	if err != nil {
		return nil, nil, err
	}
	at := c.Path
	if c.Lock = lock; husk { // Git refuses a folder that is not empty.
		c.Temp = filepath.Join(filepath.Dir(c.Path), ".aw-new-"+w.id, filepath.Base(c.Path))
		at = c.Temp
	}
	if err := w.excludeWorktree(c.Name); err != nil {
		return nil, nil, err
	}
	begun, err := tx.record(intent{Create: c})
	if err != nil {
		return nil, nil, err
	}
	if c.NewBranch {
		if err := tx.makeBranch(ctx, c); err != nil {
			return nil, begun, err
		}
	}
	if err := w.repo.Register(ctx, git.AddOptions{Path: at, Branch: c.Branch, Commit: c.Head, LockReason: lock}); err != nil {
		return nil, begun, err
	}
	w.step("registered")
	t, err := tx.takeRegistration(c, at)
	return t, begun, err
}

func (tx *tx) makeBranch(ctx context.Context, c *creation) error {
	w := tx.w
	reason := "branch: Created from " + c.Base
	if c.Task != "" {
		reason += taskMark(c.Task)
	}
	if err := w.repo.UpdateRefs(ctx, reason, git.RefUpdate{Name: git.Heads + c.Branch, New: c.Head}); err != nil {
		c.NewBranch = false // Whatever has that name is not ours to roll back.
		return err
	}
	w.step("branch made")
	if c.Remote == "" {
		tx.setBranch(c.Branch, &state.Branch{Base: c.Base, Fork: c.Head})
		return nil
	}
	tx.setBranch(c.Branch, &state.Branch{Base: c.Base})
	return w.repo.SetBranchConfig(ctx, c.Branch, git.Settings{{Key: "remote", Value: c.Remote}, {Key: "merge", Value: git.Heads + c.Branch}})
}

func (tx *tx) takeRegistration(c *creation, at string) (*tree, error) {
	admin, err := git.ReadGitFile(at)
	if err != nil {
		return nil, err
	}
	entry := git.Worktree{Admin: disk.Real(admin), Path: c.Path, Branch: c.Branch, Locked: true, LockReason: c.Lock}
	if c.Temp != "" {
		if err := errors.Join(git.Relink(entry.Admin, entry.Admin, c.Path), disk.RemoveTree(filepath.Dir(c.Temp))); err != nil {
			return nil, err
		}
		tx.w.step("husk reused")
	}
	tx.forgetHusk(c.Path)
	t := tx.addTree(entry)
	t.stored = &state.Worktree{Name: c.Name, Created: time.Now().UTC(), Task: c.Task, Scratch: c.Branch == ""}
	return t, tx.assignPort(t)
}

// populate checks the files out and copies the included ones.
func (w *Workspace) populate(ctx context.Context, c *creation) error {
	w.step("claimed")
	g, done := interruptible(ctx, w.repo.In(c.Path))
	defer done()
	if err := g.Populate(ctx); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	w.step("checked out")
	if err := g.PostCheckout(ctx, c.Head); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	if err := w.copyIncluded(ctx, c.Path); err != nil {
		return fmt.Errorf("copy the files that %s selects: %w", includeFile, err)
	}
	return context.Cause(ctx)
}
