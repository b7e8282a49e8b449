package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/activework/activework/internal/keep/chunks"
	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// Store holds one user's checkpoints in one repository.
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

// Dir is the user's private folder. It is named after the user's id. In a repository
// that was copied or given to another user, it keeps its old name.
func (s Store) Dir() string {
	parent := filepath.Join(s.Holds.State.Dir, "private")
	usual := filepath.Join(parent, "user"+strconv.Itoa(os.Getuid()))
	if disk.Exists(usual) {
		return usual
	}
	names, _ := disk.List(parent)
	for _, name := range names {
		if dir := filepath.Join(parent, name); disk.Owner(dir) == os.Getuid() {
			return dir
		}
	}
	return usual
}

// MakeDir creates the private folder. Not even the group of a shared repository may enter it.
func (s Store) MakeDir() error {
	dir := s.Dir()
	if err := state.MakeDir(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Checkpoint is the record of one saved state.
type Checkpoint struct {
	rescue.Manifest
	// Seen is about when the checkout was last found in this state. Expiry counts from it.
	Seen time.Time `json:"seen"`
	// Follows is the checkpoint that was last taken or restored before this one, or "" if that is not known.
	Follows string `json:"follows,omitempty"`
	// HasMessage is set if the cause is the user's own words.
	HasMessage bool `json:"has_message,omitempty"`
	// BeforeUndo is set if an undo has replaced this state.
	BeforeUndo bool `json:"before_undo,omitempty"`
	// UndonePaths is set if the checkpoint was taken before an undo of only these paths.
	UndonePaths []Path `json:"undone_paths,omitempty"`
	// Endangered is when an undo or a destructive command was last about to change this state.
	Endangered time.Time `json:"endangered,omitzero"`
	// Digest is a hash of the saved state.
	Digest string `json:"digest"`
	// Delta is the stored form of its Delta.
	Delta chunks.Content `json:"delta"`
	// Objects names the commits that it needs from git, and anything else that a paused operation needs. Hold is the id of their hold.
	Objects []string `json:"objects,omitempty"`
	Hold    string   `json:"hold"`
}

var checkpointFormat = record.Format[Checkpoint]{Version: 1, Mode: 0o600, Volatile: true}

// ShortID is the end of its id, which is unique among the checkpoints of its checkout.
func (c Checkpoint) ShortID() string { return state.ShortID(c.ID) }

// UndoConcerned reports whether the undo that this checkpoint was taken for has concerned any of some paths.
func (c Checkpoint) UndoConcerned(paths []Path) bool {
	overlaps := func(undone Path) bool {
		return slices.ContainsFunc(paths, func(path Path) bool { return path.isIn(undone) || undone.isIn(path) })
	}
	return len(c.UndonePaths) == 0 || slices.ContainsFunc(c.UndonePaths, overlaps)
}

// Series is the checkpoints of one checkout.
type Series struct {
	// ID is "" for a worktree that has never had a checkpoint.
	ID    string
	store Store
	// private is the store's folder.
	private string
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
func (s Store) Series(id string) *Series { return &Series{ID: id, store: s, private: s.Dir()} }

// AllSeries returns every series, whether or not its checkout still exists.
func (s Store) AllSeries() ([]*Series, error) {
	ids, err := disk.List(s.Series("").dir())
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

func (s *Series) dir() string                 { return filepath.Join(s.private, "checkpoints", s.ID) }
func (s *Series) file(name string) string     { return filepath.Join(s.dir(), name) }
func (s *Series) recordPath(id string) string { return s.file(id + ".json") }
func (s *Series) chunks() chunks.Store        { return chunksIn(s.private) }

func chunksIn(private string) chunks.Store {
	return chunks.Store{Dir: filepath.Join(private, "chunks")}
}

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

func (s *Series) loadDelta(saved Checkpoint) (*Delta, error) {
	var data bytes.Buffer
	if err := s.chunks().Copy(&data, saved.Delta); err != nil {
		return nil, fmt.Errorf("read the list of files of the checkpoint %s: %w", saved.ShortID(), err)
	}
	d, err := deltaFormat.Decode("the checkpoint "+saved.ID, data.Bytes())
	return &d, err
}

// Load returns the state that a checkpoint has saved.
func (s *Series) Load(ctx context.Context, checkout Checkout, saved Checkpoint) (*State, error) {
	d, err := s.loadDelta(saved)
	if err != nil {
		return nil, err
	}
	committed, failure := s.store.committed(ctx, checkout, d.Head)
	if failure == nil {
		state := d.expand(committed)
		state.followRenames(checkout, saved.At)
		return state, nil
	}
	if whole, err := s.store.Repo.HasWholeCommit(ctx, d.Head); err != nil || whole {
		return nil, failure
	}
	return d.expandPruned(), nil
}

// committed lists the files of a commit, without the main checkout's claims file.
func (s Store) committed(ctx context.Context, checkout Checkout, commit string) ([]git.IndexEntry, error) {
	entries, err := s.Repo.Tree(ctx, commit)
	return s.withoutClaims(checkout, entries), err
}
