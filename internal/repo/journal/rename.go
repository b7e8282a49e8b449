package journal

import "time"

// RenameIntent is the intent to rename a worktree, its branch and its claim.
type RenameIntent struct {
	// Admin is the worktree's git directory, which keeps its name.
	Admin  string    `json:"admin"`
	Name   OldAndNew `json:"name"`
	Branch OldAndNew `json:"branch"`
	Path   OldAndNew `json:"path"`
	// Tip is the branch's commit.
	Tip string `json:"tip"`
	// Claim is the id of the claim that gets the new name, or "".
	Claim string `json:"claim,omitempty"`
	// Remote and RemoteBranch say where the branch was pushed. Both are "" if it has no remote branch.
	Remote       string    `json:"remote,omitempty"`
	RemoteBranch string    `json:"remote_branch,omitempty"`
	At           time.Time `json:"at"`
}

// OldAndNew is a name or a path, before and after a rename. The two may be the same.
type OldAndNew struct {
	Old string `json:"old"`
	New string `json:"new"`
}

func (r *RenameIntent) touches(path string) bool { return r.Path.Old == path || r.Path.New == path }
func (r *RenameIntent) describe() string         { return "rename of " + r.Name.Old }
