package journal

import (
	"slices"

	"github.com/activework/activework/internal/rescue"
)

// Intent is what a command records before it acts. One of the operations is set.
//
// An older build that shares the repository takes an operation that it does not
// know for a finished one. A new kind therefore needs a folder of its own.
type Intent struct {
	// Caller is the id of the operation, which its git processes carry.
	Caller  string          `json:"caller"`
	Create  *CreateIntent   `json:"create,omitempty"`
	Remove  []*RemoveIntent `json:"remove,omitempty"`
	Restore *RestoreIntent  `json:"restore,omitempty"`
	Advance *AdvanceIntent  `json:"advance,omitempty"`
}

// Touches reports whether the operation makes or moves the folder at path.
func (i Intent) Touches(path string) bool {
	switch {
	case i.Create != nil:
		return i.Create.Path == path
	case i.Restore != nil:
		return i.Restore.Path == path
	case i.Advance != nil:
		return i.Advance.Path == path
	}
	return slices.ContainsFunc(i.Remove, func(removal *RemoveIntent) bool { return removal.Path == path })
}

// String names the operation, as in "removal of plan-29".
func (i Intent) String() string {
	switch {
	case i.Create != nil && i.Create.IsScratch():
		return "merge of " + i.Create.Base
	case i.Create != nil:
		return "creation of " + i.Create.Name
	case i.Restore != nil:
		return "restore of " + i.Restore.Name
	case i.Advance != nil && i.Advance.Sync:
		return "sync of " + i.Advance.Branch
	case i.Advance != nil:
		return "merge into " + i.Advance.Branch
	case len(i.Remove) == 1:
		return "removal of " + i.Remove[0].Name
	}
	return "cleanup"
}

// CreateIntent is the intent to make a worktree.
type CreateIntent struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Temp is where it is registered first, if a husk stands at Path.
	Temp string `json:"temp,omitempty"`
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
	// Lock is the reason that git's lock has at first. It marks the admin directory as this one's.
	Lock string `json:"lock"`
}

// IsScratch reports whether the worktree is a detached, unclaimed one that lasts for one merge.
func (c *CreateIntent) IsScratch() bool { return c.Branch == "" }

// RemoveIntent is the intent to take away a worktree, its branch and its claims,
// or some of these.
type RemoveIntent struct {
	rescue.Manifest
	DeleteBranch bool `json:"delete_branch,omitempty"`
	// Proof says why deleting the branch loses nothing. It is "" if the branch is rescued.
	Proof string `json:"proof,omitempty"`
	// Claims are the ids of the claims that end with it.
	Claims []string `json:"claims,omitempty"`
	// Commit is recorded with them in the release history.
	Commit string `json:"commit,omitempty"`
	// Forget keeps them out of the history.
	Forget bool `json:"forget,omitempty"`
}

// NeedsRescueEntry reports whether anything goes into the rescue store: a
// folder, or a branch that is worth a rescue.
func (r *RemoveIntent) NeedsRescueEntry() bool { return r.Kind != rescue.Branch || r.IsRescue() }

// RestoreIntent is the intent to bring a rescue back.
type RestoreIntent struct {
	// ID is the rescue's, and Name is what it comes back as.
	ID   string `json:"id"`
	Name string `json:"name"`
	rescue.Place
}

// AdvanceIntent is the intent to fast-forward trunk in the checkout at Path.
type AdvanceIntent struct {
	Branch string `json:"branch"`
	Old    string `json:"old"`
	New    string `json:"new"`
	Path   string `json:"path"`
	// Sync is set if sync moves the branch, which may then be any, and to any commit.
	Sync bool `json:"sync,omitempty"`
}
