// Package rescue takes worktrees out of their place without destroying them,
// keeps the ones that have unique work, and deletes the rest later.
//
// A removed worktree is an entry: its folder and its admin directory, moved as
// they are. An entry is built in staging/, and then goes to rescues/ or trash/.
// In the background a rescue is thinned: it drops the files that git can give back.
//
// Start reading at Entry.Take in take.go. Then reap.go has the background work,
// and bringback.go has the steps of a restore.
package rescue

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/record"
)

// Kind is what an entry holds.
type Kind string

// The kinds of entry.
const (
	Worktree Kind = "worktree"
	// Branch is a branch that was deleted alone.
	Branch Kind = "branch"
	// Files are loose files: they were written into a husk, or were in the way of a change.
	Files Kind = "files"
	// Checkpoint is the state of a checkout that stays in place. The package checkpoint stores those.
	Checkpoint Kind = "checkpoint"
)

// Manifest describes anything that was kept. A rescue adds a moved folder to it, a
// checkpoint adds a set of files, and a history adds only reflogs.
type Manifest struct {
	ID   string    `json:"id"`
	Kind Kind      `json:"kind"`
	Name string    `json:"name"`
	At   time.Time `json:"at"`
	// Cause is the command that removed or saved it, and Saved what was unique in it.
	Cause string   `json:"cause"`
	Saved []string `json:"saved,omitempty"`

	// Root, Path and Admin are where the repository, the folder and the admin directory were.
	Root  string `json:"root"`
	Path  string `json:"path,omitempty"`
	Admin string `json:"admin,omitempty"`
	Head  string `json:"head,omitempty"`
	// SlugSeed gives a restored worktree its slug back, and with it the services that are named after the slug.
	SlugSeed state.SlugSeed `json:"slug_seed,omitzero"`
	// Missing means that only the admin directory was left. Partial means that tracked
	// files may be absent, usually because the checkout had not finished.
	Missing bool `json:"missing,omitempty"`
	Partial bool `json:"partial,omitempty"`

	Branch       string       `json:"branch,omitempty"`
	Tip          string       `json:"tip,omitempty"`
	BranchConfig git.Settings `json:"branch_config,omitempty"`
	// Record is the branch's record, or nil if it had none. In a checkpoint it is empty instead, and nil means unknown.
	Record   *state.Branch `json:"branch_record,omitempty"`
	Detached bool          `json:"detached,omitempty"`

	// After is, for Files, the id of the removal that left the husk.
	After string `json:"after,omitempty"`
	// SafeToDelete marks trash that is known to hold nothing unique.
	SafeToDelete bool `json:"spent,omitempty"`

	// Packed is set once the rescue's folder has a pack of the git objects that it needs.
	Packed *Packed `json:"packed,omitempty"`
	// RefsReset is set once a restore has deleted the refs in the admin directory, because
	// the repository now uses another ref format. The refs are then replayed from Packed.
	RefsReset bool `json:"refs_reset,omitempty"`
}

// Store holds one repository's entries.
type Store struct {
	Repo *git.Repo
	// Dir is the state directory.
	Dir   string
	Holds hold.Store
	// Disposable holds the user's patterns for contents.IsDisposable.
	Disposable []string
	// Step, if set, is called between the steps that a crash can separate.
	Step func(name string)
}

// The folders that hold entries.
const (
	staging = "staging"
	rescues = "rescues"
	trash   = "trash"
)

// Entry is a manifest and the folder that it describes.
type Entry struct {
	Manifest
	store Store
	area  string
}

// Dir is the entry's folder.
func (e *Entry) Dir() string { return filepath.Join(e.store.Dir, e.area, e.ID) }

// Files is the folder with the files that it keeps.
func (e *Entry) Files() string { return e.tree() }

func (e *Entry) file(name string) string { return filepath.Join(e.Dir(), name) }
func (e *Entry) tree() string            { return e.file("tree") }
func (e *Entry) admin() string           { return e.file("admin") }

// aside is where the files go first. It is a sibling of the worktree, so a rename can always reach it.
func (e *Entry) aside() string { return filepath.Join(filepath.Dir(e.Path), ".aw-removed-"+e.ID) }

// files returns where the worktree's files are now, or "" if there are none.
func (e *Entry) files() string {
	if disk.Exists(e.tree()) {
		return e.tree()
	}
	if e.Path != "" && disk.Exists(e.aside()) {
		return e.aside()
	}
	return ""
}

const manifestFile = "manifest.json"

var manifestFormat = record.Format[Manifest]{Version: 2, Mode: 0o600}

// save writes the manifest, and flushes it to disk.
func (e *Entry) save() error { return manifestFormat.Save(e.file(manifestFile), e.Manifest) }

// saveUnflushed is the quicker save, for a change that a power cut may safely undo.
func (e *Entry) saveUnflushed() error {
	format := manifestFormat
	format.Volatile = true
	return format.Save(e.file(manifestFile), e.Manifest)
}

func (s Store) step(name string) {
	if s.Step != nil {
		s.Step(name)
	}
}

// area creates one of our folders, and returns its path. Only the user may enter
// the folder, because ignored files are often secrets.
func (s Store) area(name string) (string, error) {
	dir := filepath.Join(s.Dir, name)
	if err := disk.Mkdir(dir, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return dir, nil
}

func (e *Entry) moveTo(area string) error {
	dir, err := e.store.area(area)
	if err == nil {
		err = os.Rename(e.Dir(), filepath.Join(dir, e.ID))
	}
	if err == nil {
		e.area = area
	}
	return err
}

func (s Store) open(area, id string) (*Entry, bool, error) {
	manifest, found, err := manifestFormat.Load(filepath.Join(s.Dir, area, id, manifestFile))
	manifest.ID = id
	return &Entry{manifest, s, area}, found, err
}

// Find returns the rescue with this id, or nil.
func (s Store) Find(id string) (*Entry, error) {
	entry, found, err := s.open(rescues, id)
	if !found {
		return nil, err
	}
	return entry, nil
}

// List returns the rescues, newest first, and an error for those it cannot read.
func (s Store) List() ([]*Entry, error) {
	ids, err := disk.List(filepath.Join(s.Dir, rescues))
	var entries []*Entry
	for _, id := range ids {
		entry, findErr := s.Find(id)
		if err = errors.Join(err, findErr); entry != nil {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b *Entry) int { return b.At.Compare(a.At) })
	return entries, err
}

// Size is the space that the entry's files take.
func (e *Entry) Size() int64 { return disk.Size(e.Dir()) }

// Has reports whether there is an entry with this id, at any stage.
func (s Store) Has(id string) bool {
	return slices.ContainsFunc([]string{staging, trash, rescues}, func(area string) bool { return disk.Exists(filepath.Join(s.Dir, area, id)) })
}

// Unreadable maps the folder of each entry whose manifest cannot be read to the cause.
func (s Store) Unreadable() map[string]error {
	causes := map[string]error{}
	for _, area := range []string{rescues, trash, staging} {
		ids, err := disk.List(filepath.Join(s.Dir, area))
		if err != nil {
			causes[filepath.Join(s.Dir, area)] = err
		}
		for _, id := range ids {
			if entry, _, err := s.open(area, id); err != nil {
				causes[entry.Dir()] = err
			}
		}
	}
	return causes
}

// StagedEntries returns the entries of the removals that have not finished.
func (s Store) StagedEntries() []*Entry {
	ids, _ := disk.List(filepath.Join(s.Dir, staging))
	var entries []*Entry
	for _, id := range ids {
		if entry, found, _ := s.open(staging, id); found {
			entries = append(entries, entry)
		}
	}
	return entries
}

// RescuesDir is the folder of the rescues.
func (s Store) RescuesDir() string { return filepath.Join(s.Dir, rescues) }

// SavedAdmin is where the worktree's admin directory is kept.
func (e *Entry) SavedAdmin() string { return e.admin() }
