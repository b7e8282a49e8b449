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

// Take gives a worktree the files and the index of a spare, and reports whether
// one would do. Without an error, the worktree is either whole or as it was.
func (p Pool) Take(ctx context.Context, to Destination) (bool, error) {
	spares, err := p.List()
	if err != nil {
		return false, nil //nolint:nilerr // A plain checkout does as well.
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
	held, _ := s.tryLease()
	if held == nil {
		return false, nil
	}
	defer held.Release()
	if !s.Ready() || !s.suits(ctx, to) || !s.switchFor(ctx, to) {
		return false, nil
	}
	s.pool.Step("spare switched")
	moved, err := s.moveFiles(to.Path)
	if !moved {
		return false, nil // As on another filesystem, where a copy would be no quicker than a checkout.
	}
	if err != nil {
		return false, fmt.Errorf("move a spare into place: %w", err)
	}
	s.pool.Step("spare moved")
	// The index comes last, since recovery takes a worktree that has one for whole.
	if err := git.MoveIndex(s.admin(), to.Admin); err != nil {
		return false, fmt.Errorf("move a spare's index: %w", err)
	}
	s.pool.Step("spare adopted")
	s.deleteEmptied()
	// A file that was moved by itself has a new stamp, which git's plumbing would call a change.
	return true, s.pool.Repo.Pinned(to.Admin, to.Path).RefreshIndex(ctx)
}

// suits makes its checks side by side, because the user is waiting.
func (s *Spare) suits(ctx context.Context, to Destination) bool {
	var fits, vacant bool
	var checks sync.WaitGroup
	checks.Go(func() { fits = s.Fits(ctx, to.Commit, to.Recipe) })
	checks.Go(func() { vacant = s.whoIsIn(ctx) == nil })
	intact := s.Intact()
	checks.Wait()
	return fits && vacant && intact
}

// switchFor brings the files to the wanted commit, and reports whether it could.
// Either way the spare is used up, and so will be replaced.
func (s *Spare) switchFor(ctx context.Context, to Destination) bool {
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

// moveFiles moves the spare's entries one by one, so that the worktree's folder
// stays the one that a shell may stand in. It reports whether any has moved.
func (s *Spare) moveFiles(to string) (moved bool, err error) {
	names, err := disk.List(s.Path())
	if err != nil {
		return false, err
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == ".git" }) {
		clashes, err := disk.Merge(filepath.Join(s.Path(), name), filepath.Join(to, name))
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
