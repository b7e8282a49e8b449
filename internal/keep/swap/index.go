package swap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// lockText is the content of an index.lock that we made. Git's own index.lock never has this content.
const lockText = "activework is moving this checkout\n"

// indexPatience is how long another git command may keep the index.
const indexPatience = 3 * time.Second

func indexLock(admin string) string { return filepath.Join(admin, "index.lock") }

// IsOurLock reports whether a move made a lock file. Only the move, or its recovery, may delete that file.
func IsOurLock(path string) bool {
	held, _ := os.ReadFile(path)
	return string(held) == lockText
}

// AwaitIndex waits a little for another git command to finish with the index.
func AwaitIndex(ctx context.Context, admin string) error {
	lock := indexLock(admin)
	waited := false
	for deadline := time.Now().Add(indexPatience); disk.Exists(lock) && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return problem.New(problem.Failed, problem.LocalChanges, "another git command is at work: let it finish, or if there is none delete %s", lock)
		}
		waited = true
	}
	if waited {
		time.Sleep(100 * time.Millisecond) // A switch of branch moves HEAD just after it frees the index.
	}
	return context.Cause(ctx)
}

// lockIndex keeps git's commands off the checkout. If our lock is there already, a crash has left it, and we take it over.
func lockIndex(ctx context.Context, admin string) error {
	if IsOurLock(indexLock(admin)) {
		return nil
	}
	for {
		if err := AwaitIndex(ctx, admin); err != nil {
			return err
		}
		file, err := os.OpenFile(indexLock(admin), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err != nil {
			return fmt.Errorf("lock the index: %w", err)
		}
		_, err = file.WriteString(lockText)
		if err := errors.Join(err, file.Close()); err != nil {
			return errors.Join(err, disk.Remove(indexLock(admin)))
		}
		return nil
	}
}

func unlockIndex(admin string) error {
	if !IsOurLock(indexLock(admin)) {
		return nil
	}
	return disk.Remove(indexLock(admin))
}

// switchIndex writes to file the index that the checkout has after the move.
func (s swapper) switchIndex(ctx context.Context, move Move, file string) error {
	if err := copyIndex(move.Admin, file); err != nil {
		return err
	}
	g := s.Repo.Pinned(move.Admin, move.Path).WithIndex(file)
	failure := g.SwitchIndex(ctx, move.Index.From, move.Index.To)
	if failure == nil || git.Killed(failure) {
		return failure
	}
	if staged := stagedInTheWay(ctx, g, move.Index); len(staged) > 0 {
		return &Obstacles{Paths: staged}
	}
	return failure
}

// stagedInTheWay explains why git refused to switch an index. It returns nothing if it cannot.
func stagedInTheWay(ctx context.Context, g git.Git, span Span) []string {
	paths, _ := g.Unmerged(ctx)
	staged, _ := g.StagedSince(ctx, span.From)
	changes, _ := g.Changes(ctx, span.From, span.To)
	for _, change := range changes {
		if slices.Contains(staged, change.Path) && !slices.Contains(paths, change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// copyIndex replaces file with a copy of a checkout's index.
func copyIndex(admin, file string) error {
	if err := errors.Join(disk.Remove(file), disk.Remove(file+".lock")); err != nil {
		return err
	}
	// The copy keeps the index's time, by which git knows which entries it cannot trust.
	if err := disk.Copy(filepath.Join(admin, "index"), file, nil); err != nil && !disk.Absent(err) {
		return fmt.Errorf("copy the index: %w", err)
	}
	return nil
}
