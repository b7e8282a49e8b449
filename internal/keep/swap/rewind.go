package swap

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// A rewind takes a checkout to a checkpoint. It differs from a move in two ways. Its files and index come
// from a checkpoint.Plan, and not from commits. And a file that was written meanwhile does not stop it: that
// file stays as it is, and the others go back.

// Head moves the branch and HEAD for a rewind. That is the point of no return.
type Head interface {
	// Move can be repeated. It returns ErrMoved if the checkout has gone on to something else.
	Move(ctx context.Context) error
	// HasMoved reports whether Move has changed anything.
	HasMoved(ctx context.Context) (bool, error)
}

// Rewound is what a rewind did.
type Rewound struct {
	// Files lists the files that were written or deleted. Busy lists those that stayed, because they had changed.
	Files, Busy []string
}

// Run makes the rewind. Call Finish afterwards, once the result is on record.
// After an error the checkout is as it was, unless IsHalfDone.
func (r *Rewind) Run(ctx context.Context, w *workspace.Workspace, head Head) (Rewound, error) {
	p := r.plan
	if err := lockIndex(ctx, p.Admin); err != nil {
		return Rewound{}, err
	}
	w.Step("index locked")
	err := r.present.CheckUnchanged(ctx)
	if err == nil {
		err = planFormat.Save(planPath(p.Admin), *p)
	}
	if err != nil {
		return Rewound{}, errors.Join(err, unlockIndex(p.Admin))
	}
	return swapper{Repo: w.Repo, step: w.Step}.rewind(ctx, p, head)
}

// ResumeRewind finishes a rewind whose process died, or takes it back. The result is nil if the rewind had not begun.
func ResumeRewind(ctx context.Context, w *workspace.Workspace, admin string, head Head) (*Rewound, error) {
	p, planned, err := planFormat.Load(planPath(admin))
	if err != nil {
		return nil, err
	}
	if !planned || p.Rewind == nil {
		return nil, unlockIndex(admin)
	}
	if err := lockIndex(ctx, admin); err != nil {
		return nil, err
	}
	done, err := swapper{Repo: w.Repo, step: w.Step}.rewind(ctx, &p, head)
	return &done, err
}

// arrivedFile marks a rewind that has passed the point of no return.
func (p *plan) arrivedFile() string { return filepath.Join(workDir(p.Admin), "arrived") }

// rewind carries a plan out under the index's lock. Each step can be repeated.
func (s swapper) rewind(ctx context.Context, p *plan, head Head) (done Rewound, err error) {
	defer func() { err = errors.Join(err, unlockIndex(p.Admin)) }()
	done, err = s.moveQuietFiles(p)
	if err == nil {
		err = s.buildIndex(ctx, p)
	}
	if err == nil {
		s.step("files moved")
		err = head.Move(ctx)
	}
	if err != nil {
		return Rewound{}, errors.Join(err, p.abandon(ctx, head, err))
	}
	s.step("head moved")

	if err := os.WriteFile(p.arrivedFile(), nil, 0o600); err != nil {
		return done, err
	}
	if err := os.Rename(p.readyIndex(), filepath.Join(p.Admin, "index")); err != nil && !disk.Absent(err) {
		return done, err
	}
	s.step("index replaced")
	if err := s.replaceOperation(ctx, p); err != nil {
		return done, fmt.Errorf("restore the paused operation: %w", err)
	}
	p.changeFolders()
	s.step("folders changed")
	return done, nil
}

// abandon takes the files back after a failure. Past the point of no return, it leaves the plan for another try.
func (p *plan) abandon(ctx context.Context, head Head, failure error) error {
	moved, err := head.HasMoved(ctx)
	if err != nil {
		return err
	}
	switch {
	case !moved && !disk.Exists(p.arrivedFile()):
		if err := p.takeBack(); err != nil {
			return err
		}
	case !errors.Is(failure, ErrMoved): // Otherwise the user has gone on from there.
		return nil
	}
	return disk.Remove(planPath(p.Admin))
}

// moveQuietFiles is moveFiles, but passes over each file that has changed since the plan was made.
func (s swapper) moveQuietFiles(p *plan) (Rewound, error) {
	var done Rewound
	for i, step := range p.Steps {
		err := p.moveFile(i)
		if _, changed := errors.AsType[*Obstacles](err); changed {
			err = p.takeBackStep(i)
			if step.New != nil || disk.Exists(p.placesOf(i).target) {
				done.Busy = append(done.Busy, string(step.Path))
			}
		} else {
			done.Files = append(done.Files, string(step.Path))
		}
		if err != nil {
			return done, fmt.Errorf("move %s: %w", step.Path, err)
		}
		s.step("moving files")
	}
	slices.Sort(done.Files)
	return done, nil
}

// buildIndex writes the new index aside. It comes after the files, because an intent to add needs its file.
func (s swapper) buildIndex(ctx context.Context, p *plan) error {
	g := s.Repo.Pinned(p.Admin, p.Path)
	if err := p.storeStagedBlobs(ctx, g); err != nil { // Git gc may have run since a crash.
		return err
	}
	if err := copyIndex(p.Admin, p.readyIndex()); err != nil {
		return err
	}
	var entries []git.IndexEntry
	for _, staged := range p.Rewind.Staged {
		entry := staged.Entry
		entry.Path = string(staged.Path)
		entries = append(entries, entry)
	}
	g = g.WithIndex(p.readyIndex())
	if err := g.ReplaceIndexEntries(ctx, asStrings(p.Rewind.Restaged), entries, p.Rewind.IDLength); err != nil {
		return fmt.Errorf("write the index: %w", err)
	}
	_ = g.RefreshIndex(ctx) // Only speeds up the next status.
	return nil
}

func (s swapper) replaceOperation(ctx context.Context, p *plan) error {
	change := p.Rewind.Operation
	if change == nil {
		return nil
	}
	if err := git.RemoveOperationFiles(p.Admin); err != nil {
		return err
	}
	names, err := disk.List(p.operationDir())
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := disk.Copy(filepath.Join(p.operationDir(), name), filepath.Join(p.Admin, name), nil); err != nil {
			return err
		}
	}
	return s.Repo.Pinned(p.Admin, p.Path).ReplaceRefs(ctx, change.OldRefs, change.NewRefs)
}

// changeFolders removes and makes empty folders, and sets modes. Git status shows none of that, so errors are ignored.
func (p *plan) changeFolders() {
	changes := p.Rewind.Folders
	folders := disk.NewRealFolders(p.Path)
	at := func(path checkpoint.Path) string { return filepath.Join(p.Path, filepath.FromSlash(string(path))) }
	for _, path := range changes.Removed {
		if folders.LeadTo(string(path) + "/") {
			restoreMode := disk.MakeWritable(filepath.Dir(at(path)))
			_ = os.Remove(at(path))
			restoreMode()
		}
	}
	for _, folder := range changes.Made {
		if disk.NewRealFolders(p.Path).LeadTo(string(folder.Path)) {
			restoreMode := disk.MakeWritable(filepath.Dir(at(folder.Path)))
			_ = os.Mkdir(at(folder.Path), 0o777)
			restoreMode()
		}
	}
	folders = disk.NewRealFolders(p.Path)
	for _, folder := range slices.Backward(slices.Concat(changes.Changed, changes.Made)) {
		if info, err := os.Lstat(at(folder.Path)); err == nil && folder.Mode != 0 && folders.LeadTo(string(folder.Path)+"/") {
			_ = os.Chmod(at(folder.Path), info.Mode()&(fs.ModeSetgid|fs.ModeSticky)|folder.Mode)
		}
	}
}
