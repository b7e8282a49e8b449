package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/text"
)

// Staged is a plan whose new files have been written aside. The steps that remain
// cannot run out of space or miss an object.
type Staged struct {
	*Plan
	series *Series
	// id is the checkpoint that the files come from.
	id  string
	dir string
}

// Stage writes a plan's files aside. They come from the given checkpoint. Call Discard afterwards.
func (o *OpenSeries) Stage(ctx context.Context, plan *Plan, source Checkpoint) (*Staged, error) {
	s := &Staged{Plan: plan, series: o.Series, id: source.ID, dir: o.file("staged")}
	if err := disk.RemoveTree(s.dir); err != nil {
		return nil, err
	}
	if err := disk.Mkdir(s.dir, 0o700); err != nil {
		return nil, err
	}
	if err := s.fill(ctx, source); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

// Discard deletes whatever is left aside.
func (s *Staged) Discard() { _ = disk.RemoveTree(s.dir) }

// newFiles lists the files of the checkout to write, and then those of the paused operation.
func (s *Staged) newFiles() []File { return slices.Concat(s.writes, s.to.Paused.Files) }

func (s *Staged) pathOf(index int) string { return filepath.Join(s.dir, strconv.Itoa(index)) }

func (s *Staged) fill(ctx context.Context, source Checkpoint) error {
	store := s.series.store
	whole, err := store.Repo.HasWholeCommit(ctx, source.Commit)
	if err != nil {
		return err
	}
	if !whole {
		return fmt.Errorf("git no longer has all the objects of the checkpoint %s", source.ID)
	}
	if err := store.Holds.PutBackLFS(ctx, source.Label()); err != nil {
		return err
	}
	files := s.newFiles()
	oids := make([]string, len(files))
	for i, file := range files {
		oids[i] = file.OID
	}
	written := 0
	err = s.from.git.Blobs(ctx, oids, func(i int, blob io.Reader) error {
		written++
		return s.write(ctx, files[i], blob, s.pathOf(i))
	})
	if err == nil && written < len(files) {
		return fmt.Errorf("git does not have %s of the checkpoint %s", text.Count(len(files)-written, "file"), source.ID)
	}
	return err
}

func (s *Staged) write(ctx context.Context, file File, blob io.Reader, path string) error {
	if file.Mode == fs.ModeSymlink {
		target, err := io.ReadAll(blob)
		if err != nil {
			return err
		}
		return os.Symlink(string(target), path)
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if file.Filtered {
		err = s.from.git.WriteCheckedOut(ctx, file.OID, string(file.Path), out)
	} else {
		_, err = io.Copy(out, blob)
	}
	return errors.Join(err, out.Chmod(file.Mode), out.Close())
}
