package swap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// Rewind is a rewind whose files have been written aside.
type Rewind struct {
	plan    *plan
	present *checkpoint.Reading
}

// rewindPlan is what a rewind does besides moving files.
type rewindPlan struct {
	// Restaged lists the paths at which the index changes, and Staged has its new entries for them.
	Restaged [][]byte      `json:"restaged,omitempty"`
	Staged   []stagedEntry `json:"staged,omitempty"`
	IDLength int           `json:"id_length"`
	// Operation is nil if the paused operation stays as it is.
	Operation *operationChange         `json:"operation,omitempty"`
	Folders   checkpoint.FolderChanges `json:"folders"`
}

// stagedEntry has the path as bytes too, since a name need not be valid UTF-8.
type stagedEntry struct {
	Path  []byte         `json:"path"`
	Entry git.IndexEntry `json:"entry"`
}

type operationChange struct {
	OldRefs []git.NamedRef `json:"old_refs,omitempty"`
	NewRefs []git.NamedRef `json:"new_refs,omitempty"`
}

func (p *plan) operationDir() string { return filepath.Join(workDir(p.Admin), "operation") }
func (p *plan) blobsDir() string     { return filepath.Join(workDir(p.Admin), "blobs") }

// StageRewind writes aside all that a plan needs, after Begin. It does not touch the checkout.
func StageRewind(ctx context.Context, repo *git.Repo, checkout git.Worktree, way *checkpoint.Plan) (*Rewind, error) {
	p := &plan{Move: Move{Admin: checkout.Admin, Path: checkout.Path}, Rewind: newRewindPlan(way)}
	if err := p.makeAside(); err != nil {
		return nil, fmt.Errorf("make a folder for the new files: %w", err)
	}
	// The files may come from folders that only the user may enter.
	if err := errors.Join(os.Chmod(p.Aside, 0o700), os.Mkdir(p.blobsDir(), 0o700)); err != nil {
		return nil, err
	}
	if err := way.ExportStaged(p.blobsDir()); err != nil {
		return nil, err
	}
	if err := p.storeStagedBlobs(ctx, repo.Pinned(p.Admin, p.Path)); err != nil { // A filter may need one.
		return nil, err
	}
	if err := way.Export(ctx, way.Writes, p.newDir()); err != nil {
		return nil, err
	}
	if p.Rewind.Operation != nil {
		if err := way.Export(ctx, way.Target.Paused.Files, p.operationDir()); err != nil {
			return nil, err
		}
	}

	for _, file := range way.Deletes {
		p.Steps = append(p.Steps, step{Path: []byte(file.Path), Old: statAsRead(way.Present, file.Path)})
	}
	for _, file := range way.Writes {
		written, err := statFile(p.newDir(), string(file.Path))
		if err != nil {
			return nil, err
		}
		p.Steps = append(p.Steps, step{Path: []byte(file.Path), Old: statAsRead(way.Present, file.Path), New: written})
	}
	return &Rewind{plan: p, present: way.Present}, nil
}

func newRewindPlan(way *checkpoint.Plan) *rewindPlan {
	rewind := &rewindPlan{IDLength: way.Present.IDLength(), Folders: way.FolderChanges}
	paths, entries := way.IndexChanges()
	for _, path := range paths {
		rewind.Restaged = append(rewind.Restaged, []byte(path))
	}
	for _, entry := range entries {
		rewind.Staged = append(rewind.Staged, stagedEntry{Path: []byte(entry.Path), Entry: entry})
	}
	if from, to := way.Present.Paused, way.Target.Paused; !from.Equal(to) {
		rewind.Operation = &operationChange{OldRefs: from.Refs, NewRefs: to.Refs}
	}
	return rewind
}

// statAsRead describes a file as it was saved, or is nil. Only that version may be replaced.
func statAsRead(present *checkpoint.Reading, path checkpoint.Path) *fileStat {
	stamp, saved := present.StampOf(path)
	if !saved {
		return nil
	}
	return &fileStat{Mode: stamp.Mode, Size: stamp.Size, Modified: stamp.Modified}
}

// storeStagedBlobs gives git the blobs that the new index needs.
func (p *plan) storeStagedBlobs(ctx context.Context, g git.Git) error {
	names, err := disk.List(p.blobsDir())
	if err != nil {
		return err
	}
	for i, name := range names {
		names[i] = filepath.Join(p.blobsDir(), name)
	}
	if _, err := g.StoreFiles(ctx, names); err != nil {
		return fmt.Errorf("give git what was staged: %w", err)
	}
	return nil
}
