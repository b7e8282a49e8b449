package spare

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Destination is a worktree that is registered, and has no files yet.
type Destination struct {
	Admin, Path, Commit string
	Recipe              Recipe
}

// Take moves the files and the index of a spare into a worktree, and reports whether a spare fitted.
// If there is no error, the worktree is either complete or untouched.
func (p Pool) Take(ctx context.Context, to Destination) (bool, error) {
	spares, err := p.List()
	if err != nil {
		return false, nil //nolint:nilerr // The caller falls back to a plain checkout.
	}
	for _, s := range spares {
		if !s.Ready() {
			continue
		}
		taken, err := s.giveTo(ctx, to)
		if taken || err != nil {
			return taken, err
		}
	}
	return false, nil
}

func (s *Spare) giveTo(ctx context.Context, to Destination) (bool, error) {
	leased, _ := s.tryLease()
	if leased == nil {
		return false, nil
	}
	defer leased.Release()
	if !s.Ready() || !s.canBeTakenBy(ctx, to) || !s.switchToCommit(ctx, to) {
		return false, nil
	}
	s.pool.Step("spare switched")
	moved, err := s.moveFiles(to.Path)
	if !moved {
		return false, nil // The spare may be on another filesystem, where a copy would be no quicker than a checkout.
	}
	if err != nil {
		return false, fmt.Errorf("move a spare into place: %w", err)
	}
	s.pool.Step("spare moved")
	// Move the index last, because recovery assumes that a worktree with an index is complete.
	if err := git.MoveIndex(s.admin(), to.Admin); err != nil {
		return false, fmt.Errorf("move a spare's index: %w", err)
	}
	s.pool.Step("spare adopted")
	s.deleteEmptied()
	// A file that was moved on its own has a new stamp, and git's plumbing would report it as changed.
	if err := s.pool.Repo.Pinned(to.Admin, to.Path).RefreshIndex(ctx); err != nil {
		return true, fmt.Errorf("refresh the index that came from a spare: %w", err)
	}
	return true, nil
}

// canBeTakenBy reports whether the spare fits the worktree, is unchanged, and has no process in it. The three
// checks run in parallel, because the user is waiting.
func (s *Spare) canBeTakenBy(ctx context.Context, to Destination) bool {
	var fits, vacant bool
	var checks sync.WaitGroup
	checks.Go(func() { fits = s.Fits(ctx, to.Commit, to.Recipe) })
	checks.Go(func() { vacant = s.reasonIfInUse(ctx) == nil })
	intact := s.Intact()
	checks.Wait()
	return fits && vacant && intact
}

// switchToCommit switches the spare's files to the wanted commit, and reports whether it could. Even after
// a failure the spare counts as taken, and will be replaced.
func (s *Spare) switchToCommit(ctx context.Context, to Destination) bool {
	s.TakenFor = to.Commit
	if err := s.save(); err != nil {
		return false
	}
	s.pool.Step("spare taken")
	if !sameMode(s.Path(), to.Path) { // It was made under another umask.
		return false
	}
	return s.Commit == to.Commit || s.git().SwitchFiles(ctx, s.Commit, to.Commit) == nil
}

func sameMode(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && infoA.Mode().Perm() == infoB.Mode().Perm()
}

// moveFiles moves the spare's files into the worktree's folder, and reports whether any have moved. It
// does not replace the folder itself, because a shell may already be in it.
func (s *Spare) moveFiles(to string) (moved bool, err error) {
	names, err := disk.List(s.Path())
	if err != nil {
		return false, err
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == ".git" }) {
		clashes, err := disk.MergeFolders(filepath.Join(s.Path(), name), filepath.Join(to, name))
		if err != nil {
			return moved || !disk.CrossDevice(err), err
		}
		if len(clashes) > 0 {
			return true, fmt.Errorf("%s is in the way", clashes[0])
		}
		moved = true
		s.pool.Step("spare entry moved")
	}
	return true, nil
}

// deleteEmptied deletes what is left of a spare that was taken. If anything has
// been put into its folder meanwhile, it stays for Discard to inspect.
func (s *Spare) deleteEmptied() {
	if names, err := disk.List(s.Path()); err == nil && slices.Equal(names, []string{".git"}) {
		_ = s.delete()
	}
}
