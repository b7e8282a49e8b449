package journal

import (
	"github.com/activework/activework/internal/keep/checkpoint"
)

// CarryIntent is the intent to move a checkout's uncommitted work into a new worktree. The plans for the two
// checkouts' files are not here: the package swap saves them.
type CarryIntent struct {
	// Name is the name of the new worktree.
	Name string    `json:"name"`
	From CarrySide `json:"from"`
	To   CarrySide `json:"to"`
}

// CarrySide is a checkout, and where its HEAD is. A carry never moves HEAD.
type CarrySide struct {
	Path string              `json:"path"`
	Head checkpoint.Position `json:"head"`
}

func (c *CarryIntent) touches(path string) bool { return c.From.Path == path || c.To.Path == path }
func (c *CarryIntent) describe() string         { return "move of uncommitted work into " + c.Name }
