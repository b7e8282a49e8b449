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
	// Name is the name that the checkout had.
	Name string    `json:"name"`
	At   time.Time `json:"at"`
	// Seen is about when the checkout was last found in this state. Expiry counts from it.
	Seen  time.Time `json:"seen"`
	Cause string    `json:"cause"`
	// Pinned exempts it from thinning.
	Pinned bool `json:"pinned,omitempty"`
	Position
	// Digest is a hash of the saved state.
	Digest string `json:"digest"`
	// Commit is the commit of the checkpoint's hold. All the checkpoint's objects are reachable from it.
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

// Available is List, without the checkpoints whose objects git has pruned.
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

// Load returns the state that a checkpoint has saved.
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

// committed lists the files of a commit, without the main checkout's claims file.
func (s Store) committed(ctx context.Context, checkout Checkout, commit string) ([]git.IndexEntry, error) {
	entries, err := s.Repo.Tree(ctx, commit)
	return s.withoutClaims(checkout, entries), err
}
