package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// Place is where a rescued worktree comes back.
type Place struct {
	Path  string `json:"path"`
	Admin string `json:"admin"`
	// Branch is "" for a worktree that had none.
	Branch string `json:"branch,omitempty"`
}

// tempDir is where the files wait on their way to path. It is a sibling of path, and so on the same filesystem.
func (e *Entry) tempDir(path string) string {
	return filepath.Join(filepath.Dir(path), ".aw-restoring-"+e.ID)
}

// MoveNextTo moves or copies the files into a temporary folder next to path. This is the part of a
// restore that can run out of space. After an error the rescue is still whole.
func (e *Entry) MoveNextTo(path string) error {
	if !disk.Exists(e.tree()) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return fmt.Errorf("create the folder for worktrees: %w", err)
	}
	temp := e.tempDir(path)
	if err := disk.RemoveTree(temp); err != nil { // Part of an interrupted copy.
		return err
	}
	err := disk.Rename(e.tree(), temp)
	if !disk.CrossDevice(err) {
		return err
	}
	if err := disk.Copy(e.tree(), temp, nil); err != nil {
		return errors.Join(fmt.Errorf("copy its files: %w", err), disk.RemoveTree(temp))
	}
	disk.Flush()
	return disk.Rename(e.tree(), e.file("shipped"))
}

// MoveInto moves the files from the temporary folder into path. If something is in a file's
// place, the file goes back into the rescue. MoveInto returns those files.
func (e *Entry) MoveInto(ctx context.Context, path string) (clashes []string, err error) {
	temp := e.tempDir(path)
	if !disk.Exists(temp) {
		return nil, os.MkdirAll(path, 0o777)
	}
	if _, err := git.GitFileTarget(temp); err == nil {
		reseal := disk.MakeWritable(temp)
		err = os.Remove(filepath.Join(temp, ".git"))
		reseal()
		if err != nil {
			return nil, err
		}
	}
	if clashes, err = disk.MergeFolders(temp, path); err != nil || len(clashes) == 0 {
		return nil, err
	}
	left := *e
	left.Path = path
	if err := disk.Rename(temp, left.aside()); err != nil {
		return nil, err
	}
	return clashes, errors.Join(left.moveIntoEntry(ctx, ""), disk.RemoveTree(left.aside()), disk.RemoveTree(e.file("shipped")))
}

// Register puts the admin directory back into git's registry, and points
// everything in it at the new place. It can be repeated after a crash.
func (e *Entry) Register(ctx context.Context, to Place) error {
	repo := e.store.Repo
	if disk.Exists(e.admin()) {
		if err := e.moveAdmin(ctx, to); err != nil {
			return fmt.Errorf("register it with git: %w", err)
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
			return fmt.Errorf("check out its missing files: %w", err)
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
		if err := e.save(); err != nil {
			return err
		}
		if err := repo.ResetRefStorage(e.admin(), cmp.Or(e.Head, "ref: "+git.Heads+to.Branch)); err != nil {
			return err
		}
	}
	if err := repo.WriteCommonDir(e.admin(), to.Admin); err != nil {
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

// restoreHead corrects HEAD if the branch has a new name, or the repository has a new ref format.
func (e *Entry) restoreHead(ctx context.Context, g git.Git, to Place) error {
	renamed := to.Branch != e.Branch
	if renamed {
		if err := git.RenameReturnBranch(to.Admin, e.Branch, to.Branch); err != nil {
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

// KeepLeftovers turns a partly restored rescue into a rescue of the files that are left over.
func (e *Entry) KeepLeftovers() error {
	e.Kind = Files
	e.Saved = []string{"files whose place was taken"}
	return e.save()
}

// CheckRestored checks that the worktree which came back is the one that was
// rescued, and that git can work with it.
func (e *Entry) CheckRestored(ctx context.Context, to Place) error {
	if _, why := (git.Worktree{Admin: to.Admin, Path: to.Path}).Link(); why != "" {
		return errors.New(why)
	}
	g := e.store.Repo.In(to.Path)
	head, err := g.ResolveCommit(ctx, "HEAD")
	if err != nil {
		return err
	}
	if head != e.Head && head != e.Tip {
		return fmt.Errorf("its HEAD is at %q, not at %s", head, text.ShortID(e.Head))
	}
	_, err = g.Index(ctx, "HEAD")
	return err
}
