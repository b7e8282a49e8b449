package journal

import (
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/record"
)

// Kind is the operation that an intent is for. The package txn has a recovery for each.
type Kind string

// The kinds of intent.
const (
	Create  Kind = "create"
	Remove  Kind = "remove"
	Restore Kind = "restore"
	Advance Kind = "advance"
	Undo    Kind = "undo"
	Carry   Kind = "carry"
	Rename  Kind = "rename"
)

// Kinds lists the kinds that this build knows.
var Kinds = []Kind{Create, Remove, Restore, Advance, Undo, Carry, Rename}

// Intent is what a command records before it acts.
type Intent struct {
	// Kind says which of the operations below is set.
	Kind Kind `json:"kind"`
	// Caller is the id of the operation, which its git processes carry.
	Caller  string         `json:"caller"`
	Create  *CreateIntent  `json:"create,omitempty"`
	Remove  Removals       `json:"remove,omitempty"`
	Restore *RestoreIntent `json:"restore,omitempty"`
	Advance *AdvanceIntent `json:"advance,omitempty"`
	Undo    *UndoIntent    `json:"undo,omitempty"`
	Carry   *CarryIntent   `json:"carry,omitempty"`
	Rename  *RenameIntent  `json:"rename,omitempty"`
}

// operation is the part of an intent that depends on its kind.
type operation interface {
	touches(path string) bool
	describe() string
}

// operation returns nil if the intent lacks the operation of its kind.
func (i Intent) operation() operation {
	switch {
	case i.Kind == Create && i.Create != nil:
		return i.Create
	case i.Kind == Remove:
		return i.Remove
	case i.Kind == Restore && i.Restore != nil:
		return i.Restore
	case i.Kind == Advance && i.Advance != nil:
		return i.Advance
	case i.Kind == Undo && i.Undo != nil:
		return i.Undo
	case i.Kind == Carry && i.Carry != nil:
		return i.Carry
	case i.Kind == Rename && i.Rename != nil:
		return i.Rename
	}
	return nil
}

// check refuses a stored intent that this build cannot finish.
func (i Intent) check(path string) error {
	switch {
	case i.Kind != "" && !slices.Contains(Kinds, i.Kind):
		return &record.NewerError{Path: path, Evidence: fmt.Sprintf("is an unfinished operation of the unknown kind %q", i.Kind)}
	case i.operation() == nil:
		return &record.DamagedError{Path: path, Cause: errors.New("it names no operation")}
	}
	return nil
}

// Touches reports whether the operation makes or moves the folder at path.
func (i Intent) Touches(path string) bool { return i.operation().touches(path) }

// String names the operation, as in "removal of plan-29".
func (i Intent) String() string { return i.operation().describe() }

// CreateIntent is the intent to make a worktree.
type CreateIntent struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Temp is the path at which the worktree is registered first, if a husk stands at Path.
	Temp string `json:"temp,omitempty"`
	// Private keeps other users out of the folder. It is set for a worktree in a folder that all users share.
	Private bool `json:"private,omitempty"`
	// Branch is "" for a scratch worktree.
	Branch string `json:"branch,omitempty"`
	// NewBranch is set if the branch is made too, at Head and from the ref Base.
	NewBranch bool   `json:"new_branch,omitempty"`
	Base      string `json:"base,omitempty"`
	Head      string `json:"head"`
	// Remote is the remote whose branch of the same name is tracked.
	Remote string `json:"remote,omitempty"`
	// Claim is the id of the worktree's claim. HadClaim is set if that id was claimed before.
	Claim    string `json:"claim,omitempty"`
	HadClaim bool   `json:"had_claim,omitempty"`
	// Task is the task that the worktree is for.
	Task string `json:"task,omitempty"`
	// Lock is the reason in the git lock that the worktree starts with. Recovery recognises the admin directory by it.
	Lock string `json:"lock"`
}

// IsScratch reports whether the worktree is a detached, unclaimed one that lasts for one merge.
func (c *CreateIntent) IsScratch() bool { return c.Branch == "" }

func (c *CreateIntent) touches(path string) bool { return c.Path == path }

func (c *CreateIntent) describe() string {
	if c.IsScratch() {
		return "merge of " + c.Base
	}
	return "creation of " + c.Name
}

// Removals are the removals of one transaction.
type Removals []*RemoveIntent

func (r Removals) touches(path string) bool {
	return slices.ContainsFunc(r, func(removal *RemoveIntent) bool { return removal.Path == path })
}

func (r Removals) describe() string {
	if len(r) == 1 {
		return "removal of " + r[0].Name
	}
	return "cleanup"
}

// RemoveIntent is the intent to take away a worktree, its branch and its claims,
// or some of these.
type RemoveIntent struct {
	rescue.Manifest
	DeleteBranch bool `json:"delete_branch,omitempty"`
	// Proof says why deleting the branch loses nothing. It is "" if the branch is rescued.
	Proof string `json:"proof,omitempty"`
	// Claims are the ids of the claims that end with this removal.
	Claims []string `json:"claims,omitempty"`
	// Commit is recorded with those claims in the release history.
	Commit string `json:"commit,omitempty"`
	// Forget keeps those claims out of the release history.
	Forget bool `json:"forget,omitempty"`
}

// NeedsRescueEntry reports whether anything goes into the rescue store: a
// folder, or a branch that is worth a rescue.
func (r *RemoveIntent) NeedsRescueEntry() bool { return r.Kind != rescue.Branch || r.IsRescue() }

// RestoreIntent is the intent to bring a rescue back.
type RestoreIntent struct {
	// ID is the rescue's id. Name is the name that the worktree or branch gets.
	ID   string `json:"id"`
	Name string `json:"name"`
	rescue.Place
}

func (r *RestoreIntent) touches(path string) bool { return r.Path == path }
func (r *RestoreIntent) describe() string         { return "restore of " + r.Name }

// AdvanceIntent is the intent to move a branch, and the checkout at Path that is on it, if any. A merge fast-forwards trunk this way.
type AdvanceIntent struct {
	Branch string `json:"branch"`
	Old    string `json:"old"`
	New    string `json:"new"`
	Path   string `json:"path"`
	// Sync is set if sync makes the move. The branch then need not be trunk, and the move need not be a fast-forward.
	Sync bool `json:"sync,omitempty"`
	// Record is saved as the branch's record once the branch has moved. It is nil if the record stays as it is.
	Record *state.Branch `json:"record,omitempty"`
}

func (a *AdvanceIntent) touches(path string) bool { return a.Path == path }

func (a *AdvanceIntent) describe() string {
	if a.Sync {
		return "sync of " + a.Branch
	}
	return "merge into " + a.Branch
}
