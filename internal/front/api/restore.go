package api

import (
	"cmp"
	"time"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/keep/restore"
	"github.com/activework/activework/internal/sys/problem"
)

// Restored is the answer of restore with a name.
type Restored struct {
	Name string `json:"name"`
	// Path is "" if only a branch came back.
	Path   string `json:"path"`
	Branch string `json:"branch"`
	Failure

	// Saved describes what came back.
	Saved []string `json:"-"`
	// Older counts the rescues of the same name that are left.
	Older int          `json:"-"`
	Next  problem.Hint `json:"-"`
}

// Rescues is the answer of restore with no name.
type Rescues struct {
	Rescues []Rescue `json:"rescues"`
	// History lists the removals that needed no rescue.
	History []Removal `json:"history"`
	Failure
}

// Rescue is something that restore can bring back.
type Rescue struct {
	Name   string      `json:"name"`
	ID     string      `json:"id"`
	Kind   rescue.Kind `json:"kind"`
	Branch string      `json:"branch"`
	At     time.Time   `json:"rescued_at"`
	Size   int64       `json:"size"`
	Cause  string      `json:"cause"`
	Saved  []string    `json:"saved"`
	Path   string      `json:"path"`
}

// NewRescue describes a rescue.
func NewRescue(entry *rescue.Entry) Rescue {
	return Rescue{
		Name: entry.Name, ID: entry.ID, Kind: entry.Kind, Branch: entry.Branch, At: entry.At.Truncate(time.Second),
		Size: entry.Size(), Cause: entry.Cause, Saved: List(entry.Saved), Path: entry.Dir(),
	}
}

// History is the answer of restore --history.
type History struct {
	History []Removal `json:"history"`
	Failure
}

// Removal is a worktree or branch that was removed without a rescue, and whose commits are kept.
type Removal struct {
	Name   string      `json:"name"`
	ID     string      `json:"id"`
	Kind   rescue.Kind `json:"kind"`
	Branch string      `json:"branch"`
	Tip    string      `json:"tip"`
	At     time.Time   `json:"removed_at"`
	Cause  string      `json:"cause"`

	HasCheckpoints bool `json:"-"`
	// GoesByName is set if restore does not find it by its id.
	GoesByName bool `json:"-"`
}

// NewRemoval describes a history.
func NewRemoval(h *rescue.History) Removal {
	return Removal{
		Name: h.Name, ID: h.ID, Kind: h.Kind, Branch: h.Branch, Tip: cmp.Or(h.Head, h.Tip), At: h.At.Truncate(time.Second), Cause: h.Cause,
		HasCheckpoints: h.Checkpoints != "", GoesByName: h.Cause == restore.FolderDeleted,
	}
}
