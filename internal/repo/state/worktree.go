package state

import (
	"context"
	"path/filepath"
	"reflect"
	"time"

	"github.com/activework/activework/internal/sys/record"
)

// Worktree is what we know about one worktree. It is stored in the worktree's
// admin directory, so it ends with the registration and can never vouch for
// another worktree made at the same path.
type Worktree struct {
	Name string `json:"name,omitempty"`
	// Created is zero for a worktree that was made by other means.
	Created time.Time `json:"created,omitzero"`
	Port    int       `json:"port,omitempty"`
	// Owner is the owner of the latest claim. Overlapped is set if any other claim was
	// active at the same time as that claim.
	Owner      string `json:"owner,omitempty"`
	Overlapped bool   `json:"overlapped,omitempty"`
	// Scope is what the last claim was for. The next claim on the worktree starts with this scope.
	Scope Scope `json:"scope,omitzero"`
	// Task is the id of the task of the work command that the worktree was created for.
	Task string `json:"task,omitempty"`
	// Scratch marks a worktree that exists only while a merge is prepared or work is verified.
	Scratch bool `json:"scratch,omitempty"`
	// NeedsSetUp is set until the prepare and post_create hooks have succeeded.
	NeedsSetUp bool `json:"needs_set_up,omitempty"`
	// SetUpSkipped is set if no hooks ran and no ignored files were copied, because the code was unread.
	SetUpSkipped bool `json:"set_up_skipped,omitempty"`
	// Checkpoints is the id of its series of checkpoints, or "" if it has never had one.
	Checkpoints string `json:"checkpoints,omitempty"`
	// Renames lists the renames of its branch, oldest first. Earlier checkpoints still have the old names.
	Renames []Rename `json:"renames,omitempty"`
	// SlugSeed is set in a restored worktree. It is the seed that the worktree had before it was removed.
	SlugSeed SlugSeed `json:"slug_seed,omitzero"`
}

// SlugSeed is what a worktree's slug is made from, apart from the repository's path.
type SlugSeed struct {
	// AdminName is the name of the admin directory that the worktree was created with.
	AdminName string `json:"admin_name"`
	// Created is zero for a worktree that was made by other means.
	Created time.Time `json:"created,omitzero"`
}

// Rename is a change of a branch's name.
type Rename struct {
	From string    `json:"from"`
	To   string    `json:"to"`
	At   time.Time `json:"at"`
}

// Scope is what a claim is for.
type Scope struct {
	Task    string   `json:"task,omitempty"`
	Plan    int      `json:"plan,omitempty"`
	Feature string   `json:"feature,omitempty"`
	Files   []string `json:"files,omitempty"`
}

// Equal reports whether two records say the same.
func (w Worktree) Equal(other Worktree) bool { return reflect.DeepEqual(w, other) }

var worktreeFormat = record.Format[Worktree]{Version: 1, Volatile: true}

func worktreePath(admin string) string { return filepath.Join(admin, "activework.json") }

// LoadWorktree reads a worktree's record. It is empty if there is none, and after an error.
func LoadWorktree(admin string) (Worktree, error) {
	stored, _, err := worktreeFormat.Load(worktreePath(admin))
	return stored, err
}

// UpdateWorktree changes a worktree's record, and returns the result. It reads the record
// afresh, so it keeps what other processes have changed. A damaged record is replaced.
func (s Store) UpdateWorktree(admin string, change func(*Worktree)) (Worktree, error) {
	turn, err := s.WaitTurn(context.Background(), RecordsQueue, nil)
	if err != nil {
		return Worktree{}, err
	}
	defer turn.End()
	before, err := LoadWorktree(admin)
	if err != nil && !record.IsDamaged(err) {
		return Worktree{}, err
	}
	after := before
	change(&after)
	if after.Equal(before) {
		return after, nil
	}
	return after, worktreeFormat.Save(worktreePath(admin), after)
}
