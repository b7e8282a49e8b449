package state

import (
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// These keys are among a branch's settings in git's configuration, in the lower case in which git returns them.
const (
	// BranchIDKey names the branch's record. Git carries the key through a rename, and deletes it with the branch.
	BranchIDKey = "activeworkid"
	// ParentKey lets a person name the branch's parent with plain git.
	ParentKey = "activeworkparent"
)

// Branch is all that we know about one branch.
type Branch struct {
	ID string `json:"id,omitempty"`
	// Name is what the branch was called when the record was last saved.
	Name string `json:"name,omitempty"`
	// Created is set if activework made the branch. Base is then the ref that it started from, and Fork the commit.
	// A branch that was taken from a remote has no Fork, since it came with commits of its own.
	Created bool   `json:"created,omitempty"`
	Base    string `json:"base,omitempty"`
	Fork    string `json:"fork,omitempty"`
	// Task is the id of the task that the branch was made for.
	Task string `json:"task,omitempty"`

	Footing Footing `json:"footing,omitzero"`
	Seen    Seen    `json:"seen,omitzero"`
	Pull    Pull    `json:"pull,omitzero"`
	Review  Review  `json:"review,omitzero"`
	Landing Landing `json:"landing,omitzero"`
}

// Equal reports whether two records say the same.
func (b Branch) Equal(other Branch) bool { return reflect.DeepEqual(b, other) }

// Footing is what a branch is built on. Undo takes it back whole.
type Footing struct {
	Parent Parent `json:"parent,omitzero"`
	// StandsOn is the parent's commit that the branch is built on. StoodOn is the one before that, which is right
	// again if a person aborts a rebase or resets the branch.
	StandsOn string `json:"stands_on,omitempty"`
	StoodOn  string `json:"stood_on,omitempty"`
	// Adopted is a commit that the parent gave up, and that now starts the branch's own work.
	Adopted string `json:"adopted,omitempty"`
	// PullBase is the base of the branch's open pull request, as the forge last gave it. A change of it sets the parent.
	PullBase string `json:"pull_base,omitempty"`
	// Retarget is set from when a person chooses a parent until the pull request has been given that base.
	Retarget bool `json:"retarget,omitempty"`
}

// MoveTo records that the branch is built on another commit now.
func (f *Footing) MoveTo(commit string) {
	if commit != f.StandsOn {
		f.StoodOn, f.StandsOn = f.StandsOn, commit
	}
}

// Parent is trunk, another branch, or a fixed commit. The zero value means that nobody has said.
type Parent struct {
	Trunk bool `json:"trunk,omitempty"`
	// Branches lists the parent, the parent's parent and so on. A record goes with its branch, so the child needs its own list.
	Branches []Ancestor `json:"branches,omitempty"`
	// Pushed is set if the branch follows the remote's version of trunk or the parent, whatever the local one has.
	Pushed bool `json:"pushed,omitempty"`
	Pin    Pin  `json:"pin,omitzero"`
}

// IsZero reports whether no parent is recorded.
func (p Parent) IsZero() bool { return !p.Trunk && len(p.Branches) == 0 && p.Pin == Pin{} }

// BranchName returns the name that the parent had when it was recorded, or "" if the parent is no ordinary branch.
func (p Parent) BranchName() string {
	if len(p.Branches) == 0 {
		return ""
	}
	return p.Branches[0].Name
}

// Ancestor is a branch that another is stacked on, directly or through others.
type Ancestor struct {
	Name string `json:"name"`
	// ID is the id of its record, or "" if it was only on a remote.
	ID string `json:"id,omitempty"`
	// HadWork is set once it has been seen with commits that trunk lacks. Without any it cannot land.
	HadWork bool `json:"had_work,omitempty"`
}

// Pin is a tag, or another fixed commit, that a branch stays on.
type Pin struct {
	Name   string `json:"name"`
	Commit string `json:"commit"`
}

// Pull is the pull request that pr last opened or updated for the branch.
type Pull struct {
	Number int `json:"number"`
	// Head is the commit that pr proposed.
	Head string `json:"head"`
	// HadChecks is set once one of its heads has been seen with checks.
	HadChecks bool `json:"had_checks,omitempty"`
}

// Review describes a branch that is a checkout of a pull request. Footing.StandsOn is then that pull request's head.
type Review struct {
	Number int `json:"number"`
	// MayBeFromFork stays set after --trusted. The ledger says which commits are still unread, and this rebuilds a lost ledger.
	MayBeFromFork bool `json:"may_be_from_fork,omitempty"`
}

// Landing is a merge by activework that cannot be recognised from content. Either it took only a stacked
// branch's own commits, or it squashed a parent together with its child, or the branch was meant for another place.
type Landing struct {
	// Tip is the branch's commit. Commit is the commit on trunk that has the branch's work.
	Tip    string `json:"tip"`
	Commit string `json:"commit"`
	// How says how the branch landed, as in "rebased as a1b2c3d".
	How string `json:"how"`
}

var branchFormat = record.Format[Branch]{Version: 1}

func (s Store) branchesDir() string { return filepath.Join(s.Dir, "branches") }

// branchPath returns the path of a record. The id comes from git's configuration, so it must not lead elsewhere.
func (s Store) branchPath(id string) string {
	return filepath.Join(s.branchesDir(), filepath.Base(id)+".json")
}

// Branch reads the record with an id. It is empty if there is none, and after an error.
func (s Store) Branch(id string) (Branch, error) {
	stored, _, err := branchFormat.Load(s.branchPath(id))
	return stored, err
}

// SaveBranch replaces the record with the branch's id.
func (s Store) SaveBranch(branch Branch) error {
	if err := MakeDir(s.branchesDir(), 0o777); err != nil {
		return fmt.Errorf("make the folder for the branches' records: %w", err)
	}
	return branchFormat.Save(s.branchPath(branch.ID), branch)
}

// DropBranch deletes the record with an id, if there is one.
func (s Store) DropBranch(id string) error { return disk.Remove(s.branchPath(id)) }

// BranchIDs lists the ids of the records.
func (s Store) BranchIDs() ([]string, error) { return record.IDs(s.branchesDir()) }
