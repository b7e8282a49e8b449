package rescue

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/worktree/contents"
)

// Staged returns the entry for a removal that is about to happen or was interrupted.
func (s Store) Staged(m Manifest) *Entry { return &Entry{m, s, staging} }

// IsRescue reports whether the entry is a rescue, as opposed to trash.
func (m Manifest) IsRescue() bool { return len(m.Saved) > 0 }

// Take moves the worktree into the entry. Standing lists the folders that processes stand in.
// They stay in place as a husk. Shared lists trunk's commits, which a rescue need not pack.
//
// After an error or a crash, call PutBack, unless Taken is true. Then go on with the removal.
func (e *Entry) Take(ctx context.Context, standing, shared []string) error {
	if _, err := e.store.area(staging); err != nil {
		return err
	}
	if err := disk.Mkdir(e.Dir(), 0o700); err != nil {
		return err
	}
	if err := e.saveUnflushed(); err != nil {
		return err
	}
	e.store.step("staged")
	index := e.indexStamp()
	if e.IsRescue() {
		if err := e.holdAndPack(ctx, e.Admin, shared); err != nil {
			return fmt.Errorf("save its commits: %w", err)
		}
		e.store.step("anchored")
	}
	if err := e.takeFiles(ctx, standing); err != nil {
		return err
	}
	if e.Kind != Worktree {
		return disk.Mkdir(e.admin(), 0o700)
	}
	if e.IsRescue() && e.indexStamp() != index { // Something was staged or committed just now.
		if err := e.holdAndPack(ctx, e.Admin, shared); err != nil {
			return fmt.Errorf("save its commits: %w", err)
		}
	}
	return os.Rename(e.Admin, e.admin())
}

// indexStamp identifies the worktree's index, which git replaces to change it.
func (e *Entry) indexStamp() disk.Stamp {
	info, err := os.Stat(filepath.Join(e.Admin, "index"))
	if err != nil {
		return disk.Stamp{}
	}
	return disk.StampOf(info)
}

func (e *Entry) takeFiles(ctx context.Context, standing []string) error {
	if e.Kind == Branch || e.Missing {
		return nil
	}
	if err := e.moveAside(standing); err != nil {
		return err
	}
	e.store.step("moved aside")
	if err := e.moveIntoEntry(ctx, e.Admin); err != nil {
		return err
	}
	e.store.step("collected")
	return nil
}

// Taken reports whether Take reached the point of no return.
func (e *Entry) Taken() bool { return disk.Exists(e.admin()) }

// HasLeftStaging reports whether the entry has left staging for good.
func (e *Entry) HasLeftStaging() bool {
	return disk.Exists(filepath.Join(e.store.Dir, rescues, e.ID)) || disk.Exists(filepath.Join(e.store.Dir, trash, e.ID))
}

// moveAside moves the files to the folder aside. That is one rename if no process stands in the worktree.
func (e *Entry) moveAside(standing []string) error {
	if len(standing) == 0 {
		return disk.Rename(e.Path, e.aside())
	}
	stay := map[string]bool{e.Path: true}
	for _, dir := range standing {
		for ; disk.Within(e.Path, dir); dir = filepath.Dir(dir) {
			stay[dir] = true
		}
	}
	if err := e.moveContents(e.Path, e.aside(), stay); err != nil {
		return err
	}
	// The .git file is replaced and never absent. Without it, git would find the main checkout above.
	return e.store.MarkHusk(e.Path)
}

// moveContents moves everything in dir into a new folder, but leaves the folders in stay where they are, empty.
func (e *Entry) moveContents(dir, to string, stay map[string]bool) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if err := os.Mkdir(to, 0o700); err != nil {
		return err
	}
	defer disk.MakeWritable(dir)()
	names, err := disk.List(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		switch path := filepath.Join(dir, name); {
		case dir == e.Path && name == ".git":
		case stay[path]:
			err = e.moveContents(path, filepath.Join(to, name), stay)
		default:
			err = disk.Rename(path, filepath.Join(to, name))
		}
		if err != nil && !disk.Absent(err) {
			return err
		}
		e.store.step("hollowing")
	}
	return os.Chmod(to, info.Mode()&(fs.ModePerm|fs.ModeSetgid|fs.ModeSticky))
}

// moveIntoEntry moves the files from the folder aside into the entry. If that folder is on
// another filesystem, a rescue is copied, and trash stays where it is.
func (e *Entry) moveIntoEntry(ctx context.Context, admin string) error {
	err := disk.Rename(e.aside(), e.tree())
	if !disk.CrossDevice(err) {
		return err
	}
	if !e.IsRescue() {
		return nil
	}
	skip := map[string]bool{}
	if report, err := e.inspect(ctx, admin); err == nil {
		for _, rel := range report.Disposable {
			skip[filepath.Join(e.aside(), rel)] = true
		}
	}
	partial := e.tree() + ".partial"
	if err := disk.RemoveTree(partial); err != nil {
		return err
	}
	if err := disk.Copy(e.aside(), partial, func(path string) bool { return skip[path] }); err != nil {
		return errors.Join(fmt.Errorf("copy the rescue: %w", err), disk.RemoveTree(partial))
	}
	disk.Flush()
	e.store.step("copied")
	return disk.Rename(partial, e.tree())
}

// inspect looks through the moved files, with the admin directory at admin.
func (e *Entry) inspect(ctx context.Context, admin string) (*contents.Report, error) {
	if e.Kind != Worktree {
		return new(contents.Report), nil
	}
	inspector := contents.Inspector{Repo: e.store.Repo, Disposable: e.store.Disposable, Thorough: true}
	return inspector.Inspect(ctx, contents.Target{
		Admin: admin, Path: e.files(),
		Moved: &contents.BeforeMove{Admin: e.Admin, Path: e.Path, Head: e.Head, Partial: e.Partial},
	})
}

// PutBack undoes a Take that did not finish. If something has taken a file's
// place meanwhile, the file is kept as a rescue, and the error says so.
func (e *Entry) PutBack(ctx context.Context) error {
	if !disk.Exists(e.Dir()) {
		return nil
	}
	var clashes []string
	if from := e.files(); from != "" {
		if disk.Exists(e.aside()) {
			from = e.aside() // The original; the tree is then a copy.
		}
		var err error
		if clashes, err = disk.MergeFolders(from, e.Path); err != nil {
			return fmt.Errorf("move %s back from %s: %w", e.Path, from, err)
		}
	}
	if IsHusk(e.Path) && e.Kind == Worktree {
		if err := git.WriteGitFile(e.Path, e.Admin); err != nil {
			return err
		}
	}
	if len(clashes) == 0 {
		return disk.RemoveTree(e.Dir())
	}
	e.Kind = Files
	e.Saved = []string{"files whose place was taken during an interrupted removal"}
	return e.makeRescue(ctx)
}

// LeaveStaging moves a taken entry to rescues/ or trash/. Reap does the rest.
func (e *Entry) LeaveStaging() error {
	if !e.IsRescue() {
		return e.moveTo(trash)
	}
	if err := e.store.mark(trash, e.ID+thinningDue); err != nil {
		return err
	}
	return e.moveTo(rescues)
}

// makeRescue turns an entry into a rescue after all. Upkeep packs its objects later.
func (e *Entry) makeRescue(ctx context.Context) error {
	if e.files() == e.aside() {
		if err := e.moveIntoEntry(ctx, e.admin()); err != nil {
			return err
		}
	}
	if err := errors.Join(e.save(), e.store.mark(unreported, e.ID)); err != nil {
		return err
	}
	return e.LeaveStaging()
}

// copyLateWrites is for a rescue that was copied from another filesystem. It copies the files
// again that a process has written to the original since then.
func (e *Entry) copyLateWrites() error {
	if e.Path == "" || !disk.Exists(e.aside()) || !disk.Exists(e.tree()) {
		return nil
	}
	return filepath.WalkDir(e.aside(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return nil //nolint:nilerr // What could be read has been copied once.
		}
		rel, _ := disk.Below(e.aside(), path)
		to := filepath.Join(e.tree(), rel)
		if info, err := entry.Info(); err != nil || info.ModTime().Before(e.At.Add(-time.Second)) || disk.Same(path, to) {
			return nil //nolint:nilerr // A file that is gone has nothing to add.
		}
		temp := e.file("catch-up")
		if err := errors.Join(disk.Remove(temp), os.MkdirAll(filepath.Dir(to), 0o777), disk.Copy(path, temp, nil)); err != nil {
			return err
		}
		return os.Rename(temp, to)
	})
}
