package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// ErrChanged means that the checkout is no longer as it was when the plan was made.
var ErrChanged = errors.New("the checkout changed while it was being saved")

// Check returns ErrChanged if anything that the plan touches has changed since it was read.
func (s *Staged) Check(ctx context.Context) error {
	r := s.from
	position, err := positionOf(ctx, r.store.Repo, r.checkout)
	if err != nil {
		return err
	}
	if position != r.Position {
		return ErrChanged
	}
	if r.stampIndex() != r.indexStamp { // A mere git status replaces the index too.
		now := &Reading{store: r.store, checkout: r.checkout, git: r.git, idLength: r.idLength}
		if err := now.readIndex(ctx); err != nil {
			return err
		}
		if !slices.Equal(now.Index, r.Index) {
			return ErrChanged
		}
	}
	for _, path := range s.Files {
		if _, saved := r.stampOf(Path(path)); saved && !r.unchanged(Path(path)) {
			return ErrChanged
		}
	}
	return nil
}

// unchanged reports whether a file that was read is still the same.
func (r *Reading) unchanged(path Path) bool {
	info, err := os.Lstat(r.abs(path))
	stamp, _ := r.stampOf(path)
	return err == nil && disk.StampOf(info) == stamp
}

// Begin notes that the checkout is about to change, so that an interrupted undo is finished by the next.
func (s *Staged) Begin() error { return s.series.BeginRestoring(s.id) }

// Finish notes that the checkout is in the checkpoint's state.
func (s *Staged) Finish(ctx context.Context) error {
	ids, err := s.series.ids()
	if err != nil || len(ids) == 0 {
		return err
	}
	at := cursor{Restored: s.id, Newest: ids[len(ids)-1]}
	if slices.ContainsFunc(s.Files, isIgnoreFile) {
		left, err := s.series.Read(ctx, s.from.checkout)
		if err != nil {
			return err
		}
		at.DigestAfterUndo = left.digest()
	}
	return cursorFormat.Save(s.series.file("cursor"), at)
}

func isIgnoreFile(file string) bool { return path.Base(file) == ".gitignore" }

// Apply changes the files, the index and the paused operation, but not HEAD.
// The folders in occupied stay even if they become empty. It returns the files
// that it did not delete, because git ignores them now.
func (s *Staged) Apply(ctx context.Context, occupied []string) (ignored []string, err error) {
	r := s.from
	if err := s.makeRoom(); err != nil {
		return nil, err
	}
	for i, file := range s.writes {
		if err := s.put(s.pathOf(i), file.Path); err != nil {
			return nil, fmt.Errorf("write %s: %w", file.Path, err)
		}
	}
	r.store.step("files written")
	if ignored, err = s.deleteRest(ctx, occupied); err != nil {
		return nil, err
	}
	r.store.step("files deleted")
	paths, entries := changedEntries(r.Index, s.to.Index)
	if err := r.git.ReplaceIndexEntries(ctx, paths, entries, r.idLength); err != nil {
		return nil, fmt.Errorf("write the index: %w", err)
	}
	r.store.step("index written")
	if err := s.replaceOperation(ctx); err != nil {
		return nil, fmt.Errorf("restore the paused operation: %w", err)
	}
	_ = r.git.RefreshIndex(ctx) // Only speeds up the next status.
	return ignored, nil
}

// makeRoom deletes the files that are in the way of new files. It also deletes the .gitignore
// files that the checkpoint lacks, so that their rules do not keep other files from being deleted.
func (s *Staged) makeRoom() error {
	first := slices.Clone(s.blocking)
	for file := range s.deletes {
		if isIgnoreFile(string(file)) {
			first = append(first, file)
		}
	}
	for _, file := range first {
		if err := s.delete(file); err != nil {
			return err
		}
	}
	for _, folder := range s.Replaced {
		if err := disk.RemoveEmptyFolders(folder); err != nil {
			return err
		}
	}
	return nil
}

// put moves a staged file into the checkout. It overwrites only a file that is saved and has not changed since.
func (s *Staged) put(staged string, path Path) error {
	target := s.from.abs(path)
	if disk.Exists(target) && !s.from.unchanged(path) {
		return ErrChanged
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	return disk.Replace(staged, target)
}

// delete removes a file that is saved and has not changed since.
func (s *Staged) delete(path Path) error {
	target := s.from.abs(path)
	if !s.deletes[path] || !disk.Exists(target) {
		return nil
	}
	if !s.from.unchanged(path) {
		return fmt.Errorf("delete %s: %w", path, ErrChanged)
	}
	defer disk.MakeWritable(filepath.Dir(target))()
	if err := os.Remove(target); err != nil {
		return err
	}
	s.deletes[path] = false
	return nil
}

// deleteRest deletes the files that the checkpoint does not have. A file that git ignores
// under the restored rules stays, because it may have been there all along.
func (s *Staged) deleteRest(ctx context.Context, occupied []string) (ignored []string, err error) {
	tracked := byPath(s.to.Index)
	var untracked []string
	for path, pending := range s.deletes {
		if pending && tracked[string(path)] == nil {
			untracked = append(untracked, string(path))
		}
	}
	slices.Sort(untracked)
	if ignored, err = s.from.git.Ignored(ctx, untracked); err != nil {
		return nil, err
	}
	for _, path := range ignored {
		delete(s.deletes, Path(path))
	}
	for path := range s.deletes {
		if err := s.delete(path); err != nil {
			return nil, err
		}
		disk.RemoveEmptyParents(s.from.checkout.Path, s.from.abs(path), occupied)
	}
	return ignored, nil
}

func (s *Staged) replaceOperation(ctx context.Context) error {
	r := s.from
	if r.Paused.equal(s.to.Paused) {
		return nil
	}
	if err := git.RemoveOperationFiles(r.checkout.Admin); err != nil {
		return err
	}
	for i, file := range s.to.Paused.Files {
		target := filepath.Join(r.checkout.Admin, filepath.FromSlash(string(file.Path)))
		if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
			return err
		}
		if err := disk.Replace(s.pathOf(len(s.writes)+i), target); err != nil {
			return err
		}
	}
	return r.git.ReplaceRefs(ctx, r.Paused.Refs, s.to.Paused.Refs)
}
