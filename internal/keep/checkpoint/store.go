package checkpoint

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// Store holds one repository's checkpoints.
type Store struct {
	Repo  *git.Repo
	Holds hold.Store
	// ClaimsFiles are the paths that the claims file may have in the main checkout.
	ClaimsFiles []string
	// Step, if set, is called between the steps that a crash can separate.
	Step func(name string)
}

func (s Store) step(name string) {
	if s.Step != nil {
		s.Step(name)
	}
}

// Dir is the folder of all checkpoints.
func (s Store) Dir() string { return filepath.Join(s.Holds.State.Dir, "checkpoints") }

// Checkpoint is the record of one saved state.
type Checkpoint struct {
	ID string `json:"id"`
	// Name is what the checkout went by.
	Name string    `json:"name"`
	At   time.Time `json:"at"`
	// Seen is about when the checkout was last found in this state. Expiry counts from it.
	Seen  time.Time `json:"seen"`
	Cause string    `json:"cause"`
	// Pinned exempts it from thinning.
	Pinned bool `json:"pinned,omitempty"`
	Position
	// Digest tells its state from any other.
	Digest string `json:"digest"`
	// Commit is the one that holds its objects.
	Commit string `json:"commit"`
}

var checkpointFormat = record.Format[Checkpoint]{Version: 1, Mode: 0o600, Volatile: true}

// Label names the hold of its objects.
func (c Checkpoint) Label() hold.Label { return hold.Label{Kind: hold.Checkpoint, ID: c.ID} }

// Series is the checkpoints of one checkout.
type Series struct {
	// ID is "" for a worktree that has never had a checkpoint.
	ID    string
	store Store
}

const mainSeries = "main"

// SeriesOf returns the series of a checkout.
func (s Store) SeriesOf(worktree git.Worktree) *Series {
	if worktree.Main {
		return s.Series(mainSeries)
	}
	stored, _ := state.LoadWorktree(worktree.Admin) // Doctor reports a record that cannot be read.
	if !isSeriesID(stored.Checkpoints) {
		return s.Series("")
	}
	return s.Series(stored.Checkpoints)
}

func isSeriesID(id string) bool { return !state.TimeOf(id).IsZero() && !strings.ContainsAny(id, `/\`) }

// Series returns the series with this id.
func (s Store) Series(id string) *Series { return &Series{ID: id, store: s} }

// AllSeries returns every series, whether or not its checkout still exists.
func (s Store) AllSeries() ([]*Series, error) {
	ids, err := disk.List(s.Dir())
	var all []*Series
	for _, id := range ids {
		all = append(all, s.Series(id))
	}
	return all, err
}

// AttachTo makes this the series of a worktree.
func (s *Series) AttachTo(admin string) error {
	if s.ID == "" {
		return nil
	}
	_, err := s.store.Holds.State.UpdateWorktree(admin, func(stored *state.Worktree) { stored.Checkpoints = s.ID })
	return err
}

func (s *Series) dir() string                 { return filepath.Join(s.store.Dir(), s.ID) }
func (s *Series) file(name string) string     { return filepath.Join(s.dir(), name) }
func (s *Series) recordPath(id string) string { return s.file(id + ".json") }
func (s *Series) deltaPath(id string) string  { return s.file(id + ".delta") }

// ids lists the checkpoints, oldest first.
func (s *Series) ids() ([]string, error) {
	if s.ID == "" {
		return nil, nil
	}
	return record.IDs(s.dir())
}

// List returns the checkpoints, newest first, and an error for each that it cannot read.
func (s *Series) List() ([]Checkpoint, []error) {
	ids, err := s.ids()
	if err != nil {
		return nil, []error{err}
	}
	var list []Checkpoint
	var unreadable []error
	for _, id := range slices.Backward(ids) {
		saved, found, err := checkpointFormat.Load(s.recordPath(id))
		if err != nil {
			unreadable = append(unreadable, err)
		}
		if found {
			list = append(list, saved)
		}
	}
	return list, unreadable
}

// Available is List, less the checkpoints whose objects git has pruned.
func (s *Series) Available(ctx context.Context) ([]Checkpoint, []error) {
	list, unreadable := s.List()
	if len(list) == 0 {
		return nil, unreadable
	}
	var commits []string
	for _, saved := range list {
		commits = append(commits, saved.Commit)
	}
	present, err := s.store.Repo.Objects(ctx, commits)
	if err != nil {
		return nil, append(unreadable, err)
	}
	pruned := func(saved Checkpoint) bool {
		return !slices.Contains(present, git.Object{OID: saved.Commit, Type: "commit"})
	}
	return slices.DeleteFunc(list, pruned), unreadable
}

// cursor says where undo has left the checkout.
type cursor struct {
	// Restored is the checkpoint that was restored while Newest was the newest one.
	Restored string `json:"restored,omitempty"`
	Newest   string `json:"newest,omitempty"`
	// Left is the digest of the state that the undo left, if it has changed what git ignores. Files may then show that Restored lacks.
	Left string `json:"left,omitempty"`
	// Confirmed is set once a checkpoint was asked for and Restored held the state. It then counts as the newest.
	Confirmed bool `json:"confirmed,omitempty"`
	// Restoring is set from the first change that an undo makes until its last.
	Restoring string `json:"restoring,omitempty"`
}

var cursorFormat = record.Format[cursor]{Version: 1, Mode: 0o600}

func (s *Series) cursor() cursor {
	stored, _, _ := cursorFormat.Load(s.file("cursor")) // Without one, undo starts from the newest.
	return stored
}

// BeginRestoring notes that the checkout is on its way to a checkpoint's state.
func (s *Series) BeginRestoring(id string) error {
	at := s.cursor()
	at.Restoring = id
	return cursorFormat.Save(s.file("cursor"), at)
}

// Interrupted returns the id of the checkpoint that an unfinished undo or rebuild was restoring, or "".
func (s *Series) Interrupted() string {
	if s.ID == "" {
		return ""
	}
	return s.cursor().Restoring
}

// WasConfirmed reports whether the checkpoint that was last restored has been taken again since.
func (s *Series) WasConfirmed() bool { return s.cursor().Confirmed }

// IsAsUndoLeftIt reports whether a checkout is unchanged since an undo that has changed what git ignores.
func (s *Series) IsAsUndoLeftIt(present *Reading) bool { return s.cursor().Left == present.digest() }

// Current returns the checkpoint that was last taken or restored, or nil.
func (s *Series) Current() *Checkpoint {
	ids, _ := s.ids()
	if len(ids) == 0 {
		return nil
	}
	id := ids[len(ids)-1]
	if at := s.cursor(); at.Newest == id && slices.Contains(ids, at.Restored) {
		id = at.Restored
	}
	saved, found, _ := checkpointFormat.Load(s.recordPath(id))
	if !found {
		return nil
	}
	return &saved
}

// Load returns the state that a checkpoint holds.
func (s *Series) Load(ctx context.Context, checkout Checkout, saved Checkpoint) (*State, error) {
	d, found, err := deltaFormat.Load(s.deltaPath(saved.ID))
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, fmt.Errorf("the checkpoint %s has lost its description", saved.ID)
	}
	committed, err := s.store.committed(ctx, checkout, d.Head)
	if err != nil {
		return nil, err
	}
	return d.expand(committed), nil
}

// committed lists the files of a commit that count for a checkout.
func (s Store) committed(ctx context.Context, checkout Checkout, commit string) ([]git.IndexEntry, error) {
	entries, err := s.Repo.Tree(ctx, commit)
	return s.withoutClaims(checkout, entries), err
}
