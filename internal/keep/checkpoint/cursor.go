package checkpoint

import (
	"fmt"
	"slices"

	"github.com/activework/activework/internal/sys/record"
)

// Cursor says where the next undo goes.
type Cursor struct {
	// Restored is the checkpoint that undo last restored. Newest was the newest checkpoint at that time.
	Restored string `json:"restored,omitempty"`
	Newest   string `json:"newest,omitempty"`
	// DigestAfterUndo is set when undo changed a .gitignore, which can expose new files. It is the digest of the state after that undo.
	DigestAfterUndo string `json:"digest_after_undo,omitempty"`
	// Next, if set, is the checkpoint that the next undo starts from. Each undo sets it before it saves the
	// present, so that a failed or partial undo changes nothing. A whole undo or any other checkpoint clears it.
	Next string `json:"next,omitempty"`
	// WantedWhole is set if the undo that set Next was for the whole checkout. Doctor and restore then know that it did not finish.
	WantedWhole bool `json:"wanted_whole,omitempty"`
	// LastPathUndo is the latest undo of some paths. A whole undo or another checkpoint clears it.
	LastPathUndo PathUndo `json:"last_path_undo,omitzero"`
}

// PathUndo says which checkpoint an undo has taken some paths from.
type PathUndo struct {
	From string `json:"from"`
	// Paths is the result of PathsKey.
	Paths string `json:"paths"`
}

// PathsKey returns a text that is the same for the same paths.
func PathsKey(paths []Path) string { return fmt.Sprintf("%q", slices.Sorted(slices.Values(paths))) }

var cursorFormat = record.Format[Cursor]{Version: 1, Mode: 0o600, Volatile: true}

// Cursor returns the zero value if there is none, or it cannot be read. Undo then starts from the newest checkpoint.
func (s *Series) Cursor() Cursor {
	if s.ID == "" {
		return Cursor{}
	}
	stored, _, _ := cursorFormat.Load(s.file("cursor"))
	return stored
}

// SetCursor replaces the cursor.
func (s *Series) SetCursor(at Cursor) error { return cursorFormat.Save(s.file("cursor"), at) }

// StartNextUndoAt sets the cursor's Next and WantedWhole.
func (s *Series) StartNextUndoAt(id string, wantedWhole bool) error {
	at := s.Cursor()
	at.Next = id
	at.WantedWhole = wantedWhole && id != ""
	return s.SetCursor(at)
}

// NotePathUndo records that an undo has taken some paths from a checkpoint.
func (s *Series) NotePathUndo(id string, paths []Path) error {
	at := s.Cursor()
	at.LastPathUndo = PathUndo{From: id, Paths: PathsKey(paths)}
	return s.SetCursor(at)
}

// noteTaken makes the next undo start from a checkpoint that was just taken, or taken again.
func (s *Series) noteTaken() error {
	before := s.Cursor()
	after := before
	after.Next = ""
	after.WantedWhole = false
	after.LastPathUndo = PathUndo{}
	if after == before {
		return nil
	}
	return s.SetCursor(after)
}

// NoteRestored records that an undo has taken the checkout wholly to a checkpoint.
// After is a new reading if the undo has changed what git ignores, and otherwise nil.
func (s *Series) NoteRestored(id string, after *Reading) error {
	ids, err := s.ids()
	if err != nil || len(ids) == 0 {
		return err
	}
	at := Cursor{Restored: id, Newest: ids[len(ids)-1]}
	if after != nil {
		at.DigestAfterUndo = after.digest()
	}
	return s.SetCursor(at)
}

// IsAsUndoLeftIt reports whether a checkout is unchanged since an undo that has changed what git ignores.
func (c Cursor) IsAsUndoLeftIt(present *Reading) bool { return c.DigestAfterUndo == present.digest() }

// Current returns the checkpoint that was last taken or restored, or nil.
func (s *Series) Current() *Checkpoint {
	ids, _ := s.ids()
	if len(ids) == 0 {
		return nil
	}
	id := ids[len(ids)-1]
	if at := s.Cursor(); at.Newest == id && slices.Contains(ids, at.Restored) {
		id = at.Restored
	}
	saved, found, _ := checkpointFormat.Load(s.recordPath(id))
	if !found {
		return nil
	}
	return &saved
}
