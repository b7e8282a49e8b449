package api

import (
	"time"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/worktree/create"
)

// Worktree is the answer of worktree.
type Worktree struct {
	Name    string `json:"name"`
	Path    string `json:"path"`
	Branch  string `json:"branch"`
	Base    string `json:"base"`
	Port    int    `json:"port"`
	Created bool   `json:"created"`
	Failure

	// Owner owns the worktree's claim.
	Owner string `json:"-"`
	// NewBranch is set if the branch was made for this worktree.
	NewBranch bool `json:"-"`
}

// NewWorktree describes a worktree that an owner has claimed.
func NewWorktree(created *create.Created, owner string) *Worktree {
	return &Worktree{
		Name: created.Name, Path: created.Path, Branch: created.Branch, Base: created.Base,
		Port: created.Port, Created: !created.Existed, Owner: owner, NewBranch: created.NewBranch,
	}
}

// Location is the answer of path and cd.
type Location struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Branch string `json:"branch"`
	Failure
}

// Claim has the keys of the claims file.
type Claim struct {
	ID        string     `json:"cc_id"`
	Task      string     `json:"task"`
	Plan      *int       `json:"plan"`
	Feature   string     `json:"feature"`
	Files     []string   `json:"files"`
	Branch    string     `json:"branch"`
	Path      string     `json:"worktree_path"`
	Owner     string     `json:"owner"`
	ClaimedAt *time.Time `json:"claimed_at"`
	PID       int        `json:"pid,omitempty"`
}

// NewClaim describes a claim.
func NewClaim(claim claimfile.Claim) Claim {
	described := Claim{
		ID: claim.ID, Task: claim.Task, Feature: claim.Feature, Files: List(claim.Files),
		Branch: claim.Branch, Path: claim.Path, Owner: claim.Owner, PID: claim.PID,
	}
	if claim.Plan != 0 {
		described.Plan = &claim.Plan
	}
	if !claim.ClaimedAt.IsZero() {
		described.ClaimedAt = &claim.ClaimedAt
	}
	return described
}

// Claimed is the answer of claim.
type Claimed struct {
	Claim Claim `json:"claim"`
	Failure
}

// Released is the answer of release.
type Released struct {
	Released []string `json:"released"`
	// Worktree is the path of the linked worktree that is now unclaimed, or "".
	Worktree string `json:"worktree"`
	Failure

	// Name is the worktree or claim that the command acted on, or "" if there was none.
	Name string `json:"-"`
}
