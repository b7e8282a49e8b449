package spare

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/contents"
)

// Unmovable is something that the prepare command has made, and that would not work in another folder.
type Unmovable struct {
	// What completes the sentence "The prepare command ...".
	What string
}

func (e *Unmovable) Error() string {
	return "the prepare command " + e.What + ", so no spare can have it done: do that in post_create instead"
}

// checkMovable returns an *Unmovable for the first thing that would break if the spare's files moved.
func (s *Spare) checkMovable(ctx context.Context) error {
	if disk.Exists(filepath.Join(s.admin(), "modules")) {
		return &Unmovable{What: "checks out submodules"}
	}
	status, err := s.git().Status(ctx, git.StatusOptions{Ignored: true, Submodules: "all"})
	if err != nil {
		return fmt.Errorf("list what prepare has made in a spare: %w", err)
	}
	if status.Head != s.Commit || len(status.Staged) > 0 {
		return &Unmovable{What: "stages or commits files"}
	}
	rules, err := s.pool.Repo.CheckoutRules(ctx, s.admin())
	if err != nil {
		return fmt.Errorf("read a spare's checkout settings: %w", err)
	}
	if rules != s.Recipe.Rules {
		return &Unmovable{What: "changes how git checks files out"}
	}
	// Hook managers write paths into the repository's config and hooks.
	places := []string{filepath.Join(s.pool.Repo.Common, "config"), filepath.Join(s.pool.Repo.Common, "hooks")}
	for _, made := range slices.Concat(status.Edited, status.Untracked, status.Ignored) {
		places = append(places, filepath.Join(s.Path(), made))
	}
	for _, place := range places {
		err := filepath.WalkDir(place, func(path string, entry fs.DirEntry, err error) error {
			return s.checkEntry(path, entry, cmp.Or(context.Cause(ctx), err))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Spare) checkEntry(path string, entry fs.DirEntry, err error) error {
	switch {
	case disk.Absent(err):
		return nil
	case err != nil:
		return err
	case entry.IsDir() && contents.IsPythonEnvironment(path):
		return &Unmovable{What: "makes the Python environment " + s.displayPath(path)}
	case entry.Type() == fs.ModeSymlink:
		return s.checkLink(path)
	case entry.Type().IsRegular() && !s.isBuildLeftover(path):
		return s.checkContent(path)
	}
	return nil
}

// checkLink refuses a link that would lead somewhere else after the move, or back to the spare.
func (s *Spare) checkLink(path string) error {
	written, err := os.Readlink(path)
	if err != nil {
		return err
	}
	leadsInside := disk.Within(s.Path(), disk.Abs(filepath.Dir(path), written))
	switch {
	case filepath.IsAbs(written) && leadsInside:
		return &Unmovable{What: "makes " + s.displayPath(path) + " a link to the checkout's full path"}
	case !filepath.IsAbs(written) && !leadsInside && s.Beside == "" && disk.Within(s.Path(), path):
		return &Unmovable{What: "makes " + s.displayPath(path) + " a relative link out of the checkout"}
	}
	return nil
}

// checkContent refuses a file that contains the spare's path. It searches for the id, which is part of that path.
func (s *Spare) checkContent(path string) error {
	namesSpare, err := disk.Contains(path, s.ID)
	if namesSpare {
		return &Unmovable{What: "writes the checkout's path into " + s.displayPath(path)}
	}
	return err
}

// isBuildLeftover reports whether a file is a log, or one of the makefiles that
// stay behind when npm compiles a native module. Nothing that runs reads those.
func (s *Spare) isBuildLeftover(path string) bool {
	switch {
	case filepath.Ext(path) == ".log":
		return true
	case !strings.Contains("/"+s.displayPath(path), "/node_modules/"):
		return false
	case filepath.Base(path) == "Makefile":
		return disk.Exists(filepath.Join(filepath.Dir(path), "config.gypi"))
	}
	return slices.Contains([]string{".d", ".mk", ".gypi"}, filepath.Ext(path))
}

// displayPath returns a path as the user would find it in a worktree.
func (s *Spare) displayPath(path string) string {
	if rel, inside := disk.Below(s.Path(), path); inside {
		return filepath.ToSlash(rel)
	}
	return path
}

// CheckPrepared checks a spare that an older release has prepared, as Make would have, and records which
// files its command reads.
func (s *Spare) CheckPrepared(ctx context.Context) error {
	leased, err := s.tryLease()
	if leased == nil {
		return err
	}
	defer leased.Release()
	if err := s.checkMovable(ctx); err != nil {
		return err
	}
	if s.Reads, err = s.classifyPrepare(ctx); err != nil {
		return err
	}
	return s.save()
}
