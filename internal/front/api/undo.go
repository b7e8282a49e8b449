package api

import (
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/state"
)

// Checkpoint is one saved state of a checkout.
type Checkpoint struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	At    time.Time `json:"at"`
	Cause string    `json:"cause"`
	Head  string    `json:"head"`
	// Created is set if this command has taken the checkpoint.
	Created bool `json:"created"`
	// Unsaved lists the ignored files that have changed since it was taken.
	Unsaved []string `json:"unsaved,omitempty"`
	// LeftOut lists what the checkpoint could not save.
	LeftOut []string `json:"left_out,omitempty"`
	// Changing lists the files that were written while they were saved.
	Changing []string `json:"changing,omitempty"`
	// Pruned is set if git no longer has its commit. Only undo --list sets it.
	Pruned bool `json:"pruned,omitempty"`
	// Differs says what going back to this checkpoint would change. Only undo --list sets Differs and Files.
	Differs string   `json:"differs,omitempty"`
	Files   []string `json:"files,omitempty"`
}

// ShortID returns the end of an id, which is what people are shown.
func ShortID(id string) string { return state.ShortID(id) }

func pathText(path checkpoint.Path) string { return string(path) }

func newCheckpoint(saved checkpoint.Checkpoint) Checkpoint {
	return Checkpoint{ID: saved.ID, Name: saved.Name, At: saved.At.Truncate(time.Second), Cause: saved.Cause, Head: saved.Head}
}

// Checkpoints is the answer of checkpoint.
type Checkpoints struct {
	Checkpoints []Checkpoint `json:"checkpoints"`
	Failure
}

// NewCheckpoints describes the checkpoint that has the present state of each checkout.
func NewCheckpoints(all []undo.Saved) *Checkpoints {
	return &Checkpoints{Checkpoints: Each(all, func(saved undo.Saved) Checkpoint {
		described := newCheckpoint(saved.Checkpoint)
		described.Created = saved.Created
		described.Unsaved = Each(saved.Unsaved, pathText)
		described.LeftOut = Each(saved.LeftOut, checkpoint.Omission.String)
		described.Changing = Each(saved.Changing, pathText)
		return described
	})}
}

// DroppedCheckpoints is the answer of checkpoint --drop.
type DroppedCheckpoints struct {
	Name    string `json:"name"`
	Dropped int    `json:"dropped"`
	Freed   int64  `json:"freed_bytes"`
	Failure
}

// CheckpointList is the answer of undo --list.
type CheckpointList struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Checkpoints is newest first.
	Checkpoints []Checkpoint `json:"checkpoints"`
	Failure
}

// NewCheckpointList describes a checkout's checkpoints.
func NewCheckpointList(listing *undo.Listing) *CheckpointList {
	return &CheckpointList{Name: listing.Name, Path: listing.Path, Checkpoints: Each(listing.Checkpoints, func(listed undo.Listed) Checkpoint {
		described := newCheckpoint(listed.Checkpoint)
		described.Differs = listed.Difference.String()
		described.Files = listed.Difference.Files
		described.Changing = Each(listed.Changing, pathText)
		described.Pruned = listed.Pruned
		return described
	})}
}

// Undone is the answer of undo.
type Undone struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Restored is the checkpoint that the checkout equals now. Saved is the checkpoint of the state before the undo.
	Restored string `json:"restored"`
	Saved    string `json:"saved"`
	// Files lists the files that were written or deleted.
	Files []string `json:"files"`
	// Folders lists the folders that got another mode, and the empty folders that were made or removed.
	Folders []string `json:"folders"`
	// Busy lists the files that stayed as they are, because something is writing them.
	Busy    []string  `json:"busy"`
	Rescued []Rescued `json:"rescued"`
	DryRun  bool      `json:"dry_run"`
	Failure

	// Details is set, unless a worktree that was gone came back. Then Worktree is.
	Details  *undo.Result `json:"-"`
	Worktree *Restored    `json:"-"`
}

// Undone describes what an undo did.
func (f Front) Undone(done *undo.Result, dryRun bool) *Undone {
	return &Undone{
		Name: done.Name, Path: done.Path, Restored: done.Restored.ID, Saved: done.Saved, Files: List(done.Difference.Files),
		Folders: List(done.Difference.Folders), Busy: List(done.Busy),
		Rescued: f.Outcome(result.Outcome{Rescued: done.Rescued}, dryRun).Rescued, DryRun: dryRun, Details: done,
	}
}

// UndoneRemoval describes an undo that brought a worktree back, from the rescue, history or checkpoint with this id.
func UndoneRemoval(id string, restored *Restored, dryRun bool) *Undone {
	return &Undone{
		Name: restored.Name, Path: restored.Path, Restored: id, DryRun: dryRun, Worktree: restored,
		Files: []string{}, Folders: []string{}, Busy: []string{}, Rescued: []Rescued{},
	}
}
