package checkpoint

import (
	"slices"

	"github.com/activework/activework/internal/sys/record"
)

// cursor says where undo has left the checkout.
type cursor struct {
	// Restored is the checkpoint that undo last restored. Newest was the newest checkpoint at that time.
	Restored string `json:"restored,omitempty"`
	Newest   string `json:"newest,omitempty"`
	// DigestAfterUndo is set when undo changed a .gitignore, which can expose new files. It is the digest of the state after that undo.
	DigestAfterUndo string `json:"left,omitempty"`
	// Confirmed is set if the user took a checkpoint while the checkout was still as restored.
	// The next undo then starts from Restored.
	Confirmed bool `json:"confirmed,omitempty"`
	// Restoring is the checkpoint that an undo is going to. It is set from the undo's first change until its last.
	Restoring string `json:"restoring,omitempty"`
}

var cursorFormat = record.Format[cursor]{Version: 1, Mode: 0o600}

func (s *Series) cursor() cursor {
	stored, _, _ := cursorFormat.Load(s.file("cursor")) // Without one, undo starts from the newest.
	return stored
}

// BeginRestoring notes that the checkout is on its way to a checkpoint's state.
func (s *Series) BeginRestoring(id string) error {
	at := s.cursor()
	at.Restoring = id
	return cursorFormat.Save(s.file("cursor"), at)
}

// Interrupted returns the id of the checkpoint that an unfinished undo or rebuild was restoring, or "".
func (s *Series) Interrupted() string {
	if s.ID == "" {
		return ""
	}
	return s.cursor().Restoring
}

// WasConfirmed reports whether the user took a checkpoint while the checkout was still as undo had left it.
func (s *Series) WasConfirmed() bool { return s.cursor().Confirmed }

// IsAsUndoLeftIt reports whether a checkout is unchanged since an undo that has changed what git ignores.
func (s *Series) IsAsUndoLeftIt(present *Reading) bool {
	return s.cursor().DigestAfterUndo == present.digest()
}

// Current returns the checkpoint that was last taken or restored, or nil.
func (s *Series) Current() *Checkpoint {
	ids, _ := s.ids()
	if len(ids) == 0 {
		return nil
	}
	id := ids[len(ids)-1]
	if at := s.cursor(); at.Newest == id && slices.Contains(ids, at.Restored) {
		id = at.Restored
	}
	saved, found, _ := checkpointFormat.Load(s.recordPath(id))
	if !found {
		return nil
	}
	return &saved
}
