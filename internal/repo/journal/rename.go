package journal

import "time"

// RenameIntent is the intent to rename a worktree, its branch and its claim.
type RenameIntent struct {
	// Admin is the worktree's git directory, which keeps its name.
	Admin  string `json:"admin"`
	Name   Change `json:"name"`
	Branch Change `json:"branch"`
	Path   Change `json:"path"`
	// Tip is the branch's commit.
	Tip string `json:"tip"`
	// Claim is the id of the claim that gets the new name, or "".
	Claim string `json:"claim,omitempty"`
	// Remote and RemoteBranch name the branch that the branch was pushed to, if any.
	Remote       string    `json:"remote,omitempty"`
	RemoteBranch string    `json:"remote_branch,omitempty"`
	At           time.Time `json:"at"`
}

// Change is a name before and after. The two may be the same.
type Change struct {
	Old string `json:"old"`
	New string `json:"new"`
}

func (r *RenameIntent) touches(path string) bool { return r.Path.Old == path || r.Path.New == path }
func (r *RenameIntent) describe() string         { return "rename of " + r.Name.Old }
