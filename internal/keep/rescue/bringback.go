package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/contents"
)

// Place is where a rescued worktree comes back.
type Place struct {
	Path  string `json:"path"`
	Admin string `json:"admin"`
	// Branch is "" for a worktree that had none.
	Branch string `json:"branch,omitempty"`
}

// landing is a sibling of the destination, and so on its filesystem.
func (e *Entry) landing(path string) string {
	return filepath.Join(filepath.Dir(path), ".aw-restoring-"+e.ID)
}

// Ship moves or copies the refilled files next to path. It is the part of a
// restore that can run out of space, and after an error the rescue is whole.
func (e *Entry) Ship(path string) error {
	if !disk.Exists(e.tree()) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	landing := e.landing(path)
	if err := disk.RemoveTree(landing); err != nil { // Part of an interrupted copy.
		return err
	}
	err := disk.Rename(e.tree(), landing)
	if !disk.CrossDevice(err) {
		return err
	}
	if err := disk.Copy(e.tree(), landing, nil); err != nil {
		return errors.Join(err, disk.RemoveTree(landing))
	}
	disk.Flush()
	return disk.Rename(e.tree(), e.file("shipped"))
}

// Unpack moves the shipped files into path. Those whose place is taken go
// back into the rescue, and are returned.
func (e *Entry) Unpack(ctx context.Context, path string) (clashes []string, err error) {
	landing := e.landing(path)
	if !disk.Exists(landing) {
		return nil, os.MkdirAll(path, 0o777)
	}
	if _, err := git.GitFileTarget(landing); err == nil {
		reseal := disk.Unseal(landing)
		err = os.Remove(filepath.Join(landing, ".git"))
		reseal()
		if err != nil {
			return nil, err
		}
	}
	if clashes, err = disk.Merge(landing, path); err != nil || len(clashes) == 0 {
		return nil, err
	}
	left := *e
	left.Path = path
	if err := disk.Rename(landing, left.aside()); err != nil {
		return nil, err
	}
	return clashes, errors.Join(left.collect(ctx, ""), disk.RemoveTree(left.aside()), disk.RemoveTree(e.file("shipped")))
}

// Register puts the admin directory back into git's registry, and points
// everything in it at the new place. It can be repeated after a crash.
func (e *Entry) Register(ctx context.Context, to Place) error {
	repo := e.store.Repo
	if disk.Exists(e.admin()) {
		if err := e.moveAdmin(ctx, to); err != nil {
			return err
		}
		e.store.step("registered")
	}
	g := repo.Pinned(to.Admin, to.Path)
	if err := e.restoreHead(ctx, g, to); err != nil {
		return fmt.Errorf("set its HEAD: %w", err)
	}
	if to.Path != e.Path || to.Admin != e.Admin {
		if err := RepointModules(ctx, repo, Place{Path: e.Path, Admin: e.Admin}, to); err != nil {
			return fmt.Errorf("reconnect its submodules: %w", err)
		}
	}
	if e.Missing || e.Partial {
		if err := g.CheckoutIndex(ctx); err != nil {
			return err
		}
	}
	_ = g.RefreshIndex(ctx) // Only speeds up the next status.
	return nil
}

func (e *Entry) moveAdmin(ctx context.Context, to Place) error {
	repo := e.store.Repo
	for _, stale := range []string{"locked", "index.lock", "HEAD.lock"} {
		if err := disk.Remove(filepath.Join(e.admin(), stale)); err != nil {
			return err
		}
	}
	if !repo.SameRefFormat(e.admin()) || e.RefsReset {
		e.RefsReset = true
		if err := e.save(true); err != nil {
			return err
		}
		if err := repo.ResetRefStorage(e.admin(), cmp.Or(e.Head, "ref: "+git.Heads+to.Branch)); err != nil {
			return err
		}
	}
	if err := repo.Rehome(e.admin(), to.Admin); err != nil {
		return err
	}
	if err := repo.Relink(ctx, e.admin(), to.Admin, to.Path); err != nil {
		return err
	}
	if err := disk.MkdirAll(repo.Registry(), 0o777); err != nil {
		return err
	}
	return disk.Rename(e.admin(), to.Admin)
}

// restoreHead sets what a new branch name or a new ref format has made wrong.
func (e *Entry) restoreHead(ctx context.Context, g git.Git, to Place) error {
	renamed := to.Branch != e.Branch
	if renamed {
		if err := git.RenamePaused(to.Admin, e.Branch, to.Branch); err != nil {
			return err
		}
	}
	branch := to.Branch
	if e.Detached {
		branch = ""
	}
	switch {
	case e.RefsReset:
		return e.Refs().Replay(ctx, g, branch, e.Head)
	case renamed && branch != "":
		return g.PointHead(ctx, branch, "", "activework: restored")
	}
	return nil
}

// RepointModules reconnects a worktree's submodules with their repositories
// after the worktree or its admin directory has moved.
func RepointModules(ctx context.Context, repo *git.Repo, from, to Place) error {
	if modules, err := contents.Modules(filepath.Join(to.Admin, "modules")); err != nil || len(modules) == 0 {
		return err
	}
	return filepath.WalkDir(to.Path, func(path string, entry fs.DirEntry, err error) error {
		dir := filepath.Dir(path)
		if err != nil || entry.Name() != ".git" || dir == to.Path || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // An unreadable folder holds no submodule that git could use.
		}
		rel, _ := disk.Below(to.Path, dir)
		target, _ := git.GitFileTarget(dir)
		module, ours := disk.Below(from.Admin, disk.Abs(filepath.Join(from.Path, rel), target))
		if !ours {
			return nil
		}
		gitDir := filepath.Join(to.Admin, module)
		toFiles, errFiles := filepath.Rel(gitDir, dir)
		toRepo, errRepo := filepath.Rel(dir, gitDir)
		if err := errors.Join(errFiles, errRepo); err != nil {
			return err
		}
		if err := repo.SetWorkTree(ctx, filepath.Join(gitDir, "config"), toFiles); err != nil {
			return err
		}
		return git.WriteGitFile(dir, toRepo)
	})
}

// KeepRest turns a rescue that was unpacked in part into one of the files left over.
func (e *Entry) KeepRest() error {
	e.Kind = Files
	e.Saved = []string{"files whose place was taken"}
	return e.save(true)
}

// CheckRestored checks that the worktree which came back is the one that was
// rescued, and that git can work with it.
func (e *Entry) CheckRestored(ctx context.Context, to Place) error {
	if _, why := (git.Worktree{Admin: to.Admin, Path: to.Path}).Link(); why != "" {
		return errors.New(why)
	}
	g := e.store.Repo.In(to.Path)
	head, err := g.Commit(ctx, "HEAD")
	if err != nil {
		return err
	}
	if head != e.Head && head != e.Tip {
		return fmt.Errorf("its HEAD is at %q, not at %s", head, text.Short(e.Head))
	}
	_, err = g.Index(ctx, "HEAD")
	return err
}
