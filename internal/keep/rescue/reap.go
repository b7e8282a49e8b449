package rescue

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
)

// thinningDue is the suffix of a marker file in trash/. The marker says that a rescue has not been thinned yet.
const thinningDue = ".thin"

// Pending reports whether Reap has anything to do.
func (s Store) Pending() bool {
	names, _ := disk.List(filepath.Join(s.Dir, trash))
	return len(names) > 0
}

// HasTrash reports whether any removed files are still to be deleted.
func (s Store) HasTrash() bool {
	names, _ := disk.List(filepath.Join(s.Dir, trash))
	return len(names) > len(s.UpkeepRequests())
}

// ReapOptions say how much of the pending work to do.
type ReapOptions struct {
	// Wait waits for entries that another process is working on.
	Wait bool
	// OnlyFindRescues only finds out which entries in the trash are rescues. It deletes and thins nothing.
	OnlyFindRescues bool
}

// Reap does the slow part of removals. It looks through each entry in the trash again,
// now that nothing can be added to it. If unique work turns up, the entry becomes
// a rescue. Reap then deletes the rest of the trash, and thins the rescues.
func (s Store) Reap(ctx context.Context, opts ReapOptions) error {
	var failed error
	for _, stage := range []func(*Entry, context.Context) error{(*Entry).rescueIfUnique, (*Entry).deleteOrThin} {
		names, err := disk.List(filepath.Join(s.Dir, trash))
		if err != nil {
			return err
		}
		for _, name := range names {
			if strings.HasSuffix(name, upkeepDue) {
				continue
			}
			if err := s.reapOne(ctx, name, opts, stage); err != nil {
				failed = errors.Join(failed, s.stuckError(name, err))
			}
		}
		if opts.OnlyFindRescues {
			break
		}
	}
	return failed
}

func (s Store) stuckError(name string, err error) error {
	dir := filepath.Join(s.Dir, trash, name)
	stuck := problem.New(problem.Failed, problem.TrashStuck, "cannot finish deleting %s: %v", dir, err)
	if entry, _, _ := s.open(trash, name); entry.SafeToDelete && entry.files() != "" && errors.Is(err, fs.ErrPermission) {
		stuck.Hint(problem.Shell("it holds another user's files, and no work", "sudo", "rm", "-rf", entry.files()))
	}
	return stuck
}

// reapOne runs one stage of Reap on one name in trash/, under the lease of its entry.
func (s Store) reapOne(ctx context.Context, name string, opts ReapOptions, stage func(*Entry, context.Context) error) error {
	id, isRescue := strings.CutSuffix(name, thinningDue)
	area := trash
	if isRescue {
		area = rescues
	}
	entry, found, err := s.open(area, id)
	switch {
	case err != nil || opts.OnlyFindRescues && (isRescue || entry.SafeToDelete):
		return err
	case !found && isRescue:
		if s.Has(id) {
			return nil // It is about to be published.
		}
		return disk.Remove(filepath.Join(s.Dir, trash, name))
	case !found && entry.files() == "" && !entry.Taken():
		return entry.removeLastTraces() // The manifest is the last thing to go.
	case !found:
		return errors.New("its manifest is gone")
	}
	held, err := entry.leaseForReap(ctx, opts)
	if held == nil {
		return err
	}
	defer held.Release()
	entry, found, err = s.open(area, id)
	switch {
	case !found && err == nil && !isRescue && !entry.Taken():
		return entry.removeLastTraces()
	case !found:
		return err
	}
	return stage(entry, ctx)
}

// inUse reports whether a process walked in, or still writes to a file, after
// the worktree was moved. The entry then waits for a later command.
func (e *Entry) inUse(ctx context.Context) (bool, error) {
	dirs := []string{e.tree()}
	if e.Path != "" {
		dirs = append(dirs, e.aside())
	}
	users, err := occupancy.Scan(ctx, dirs)
	return len(users) > 0, err
}

// rescueIfUnique turns a piece of trash into a rescue if it holds anything unique,
// and otherwise marks it as safe to delete.
func (e *Entry) rescueIfUnique(ctx context.Context) error {
	if e.area != trash || e.SafeToDelete {
		return nil
	}
	if e.IsRescue() { // An earlier try found something, and was killed before it moved the entry.
		return e.makeRescue(ctx)
	}
	busy, err := e.inUse(ctx)
	if err != nil {
		return err
	}
	found, err := e.findLateWork(ctx)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil {
		found = []string{"everything, since it could not be checked: " + err.Error()}
	}
	if len(found) == 0 {
		if busy {
			return nil
		}
		e.SafeToDelete = true
		return e.saveUnflushed()
	}
	e.Saved = found
	e.Cause += " (found while deleting)"
	return e.makeRescue(ctx)
}

// findLateWork describes the work that arrived after the removal had checked the worktree.
func (e *Entry) findLateWork(ctx context.Context) ([]string, error) {
	repo := e.store.Repo
	if err := repo.WriteCommonDir(e.admin(), e.admin()); err != nil {
		return nil, err
	}
	if e.Partial && !disk.Exists(filepath.Join(e.admin(), "index")) {
		if err := disk.Remove(filepath.Join(e.admin(), "index.lock")); err != nil {
			return nil, err
		}
		if err := repo.InGitDir(e.admin()).ReadTree(ctx, e.Head); err != nil {
			return nil, err
		}
	}
	report, err := e.inspect(ctx, e.admin())
	if err != nil {
		return nil, err
	}
	found := report.DescribeWork()
	now := git.Worktree{Admin: e.admin()}
	if err := repo.ReadHead(ctx, &now); err != nil {
		return nil, err
	}
	if now.Branch == "" && now.Detached != e.Head {
		found = append(found, "a commit on a detached HEAD")
		e.Head = now.Detached
		e.Detached = true
	}
	return found, nil
}

// deleteOrThin deletes trash that is safe to delete, or thins a rescue.
func (e *Entry) deleteOrThin(ctx context.Context) error {
	if e.area == trash && !e.SafeToDelete {
		return nil
	}
	if busy, err := e.inUse(ctx); busy || err != nil {
		return err
	}
	e.store.step("reaping")
	if e.area == rescues {
		if err := e.copyLateWrites(); err != nil {
			return err
		}
	}
	if e.Path != "" {
		if err := disk.RemoveTree(e.aside()); err != nil {
			return err
		}
	}
	if e.area == rescues {
		return e.thinOnce(ctx)
	}
	names, err := disk.List(e.Dir())
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == manifestFile || name == leaseFile }) {
		if err := disk.RemoveTree(e.file(name)); err != nil {
			return err
		}
	}
	return e.removeLastTraces()
}

// removeLastTraces deletes an entry that has only its manifest and its lease file left. If another
// process tries the lease meanwhile, it creates that file again, and then removes the folder itself.
func (e *Entry) removeLastTraces() error {
	if err := disk.RemoveTree(e.Dir()); err != nil && disk.Exists(e.file(manifestFile)) {
		return err
	}
	return nil
}

// Drop gives a rescue up. Reap deletes its files.
func (e *Entry) Drop() error {
	e.SafeToDelete = true
	if err := e.saveUnflushed(); err != nil {
		return err
	}
	if err := e.moveTo(trash); err != nil {
		return err
	}
	e.store.step("dropped")
	e.store.MarkReported(e.ID)
	return disk.Remove(e.thinMarker())
}
