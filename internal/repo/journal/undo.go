package journal

import (
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/state"
)

// UndoIntent is the intent to take the checkout at Path back to a checkpoint. The package swap keeps the plan for its files.
type UndoIntent struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Checkpoint is the id of the checkpoint to go to, and Saved the id of the checkpoint of the state before.
	Checkpoint string `json:"checkpoint"`
	Saved      string `json:"saved,omitempty"`
	// From and To are the move of HEAD. OldTip is where To's branch was, or "" if it did not exist.
	From   checkpoint.Position `json:"from"`
	To     checkpoint.Position `json:"to"`
	OldTip string              `json:"old_tip,omitempty"`
	// Record is saved as the record of To's branch. It is nil if that stays as it is.
	Record *state.Branch `json:"record,omitempty"`
	// Paths, if there are any, are the only paths that go back.
	Paths []checkpoint.Path `json:"paths,omitempty"`
	// Partial is set if some files do not go back.
	Partial            bool `json:"partial,omitempty"`
	ChangesIgnoreRules bool `json:"changes_ignore_rules,omitempty"`
}

func (u *UndoIntent) touches(path string) bool { return u.Path == path }
func (u *UndoIntent) describe() string         { return "undo of " + u.Name }
