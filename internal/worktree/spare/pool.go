// Package spare keeps checkouts ready, so that a new worktree can take over their files.
//
// A spare is not in git's registry, so nothing that lists worktrees sees it. A finished spare gets a
// seal, which lists the size and time of each file and so shows any later change. A process takes the
// spare's lease before it makes, takes or deletes the spare.
//
// Start reading at Pool.Make and Pool.Take. The package warm decides when spares are made.
package spare

import (
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

// Pool is the spares of one repository.
type Pool struct {
	Repo  *git.Repo
	State state.Store
	// Beside is the folder for the files of new spares. If it is "", they go into the git directory.
	Beside string
	// Disposable holds the user's patterns for contents.IsDisposable.
	Disposable []string
	// Inputs is the setting prepare_inputs: the files that the prepare command reads besides manifests.
	Inputs []string
	// Step marks a point between two steps that a crash can separate.
	Step func(name string)
}

// Recipe is everything that decides a spare's files, apart from its commit.
type Recipe struct {
	// Rules is the result of git.Repo.CheckoutRules.
	Rules string `json:"rules"`
	// User is the id of the user who owns the files.
	User int `json:"user"`
	// Prepare is the command that has run in the spare, or "".
	Prepare string `json:"prepare"`
	// Included is a digest of the copied files that Prepare could read.
	Included string `json:"included"`
}

// Record is what is stored about a spare.
type Record struct {
	Commit string `json:"commit"`
	Recipe Recipe `json:"recipe"`
	// Reads says which files the prepare command can read. A prepared spare is never used if this is empty.
	Reads InputKind `json:"reads"`
	// Beside is the value that Pool.Beside had when the spare was made.
	Beside string `json:"beside"`
	// TakenFor is set when a worktree begins to take the spare. It is the commit that the worktree wants.
	TakenFor string `json:"taken_for"`
	// Kept says why the spare was not deleted, or is nil.
	Kept *Reason `json:"kept"`
}

// Reason is why a spare must not be deleted.
type Reason struct {
	Code   problem.Code `json:"code"`
	Detail string       `json:"detail"`
}

var recordFormat = record.Format[Record]{Version: 1, Volatile: true}

// Spare is one checkout of a pool.
type Spare struct {
	Record
	ID   string
	pool Pool
}

// Dir is the folder that holds a folder for each spare.
func (p Pool) Dir() string { return filepath.Join(p.State.Dir, "spares") }

// List returns all spares, ready or not, oldest first. It skips those that a newer release has made.
func (p Pool) List() ([]*Spare, error) {
	ids, err := disk.List(p.Dir())
	if err != nil {
		return nil, fmt.Errorf("list the spares: %w", err)
	}
	var spares []*Spare
	for _, id := range ids {
		s := &Spare{ID: id, pool: p}
		err := s.load()
		if record.IsNewer(err) || state.TimeOf(id).IsZero() {
			continue
		}
		if err != nil {
			return nil, err
		}
		spares = append(spares, s)
	}
	return spares, nil
}

// load reads the record. If that is missing or damaged, the spare has no Commit.
func (s *Spare) load() error {
	stored, found, err := recordFormat.Load(s.file("spare.json"))
	s.Record = stored
	if !found {
		s.Record = Record{Beside: s.pool.Beside}
	}
	if record.IsDamaged(err) {
		return nil
	}
	return err
}

func (s *Spare) save() error { return recordFormat.Save(s.file("spare.json"), s.Record) }

func (s *Spare) dir() string             { return filepath.Join(s.pool.Dir(), s.ID) }
func (s *Spare) file(name string) string { return filepath.Join(s.dir(), name) }
func (s *Spare) admin() string           { return s.file("git") }

// Path is the folder with the spare's files.
func (s *Spare) Path() string {
	if s.Beside == "" || disk.Exists(s.file("tree")) {
		return s.file("tree")
	}
	return filepath.Join(s.Beside, ".aw-spare-"+s.ID)
}

// Mark is the entry in the environment of every process that works on the spare.
func (s *Spare) Mark() string { return "AW_SPARE=" + s.admin() }

// git runs git commands in the spare, without the user's hooks. Those are meant for worktrees.
func (s *Spare) git() git.Git {
	return s.pool.Repo.Pinned(s.admin(), s.Path()).WithEnv(s.Mark()).WithoutMonitor()
}

// Ready reports whether the spare was finished, and has not been taken or set aside since.
func (s *Spare) Ready() bool {
	return s.Commit != "" && s.TakenFor == "" && s.Kept == nil && disk.Exists(s.file(sealFile))
}

// Size is the room that the spare takes, in bytes.
func (s *Spare) Size() int64 { return disk.Size(s.Path()) + disk.Size(s.admin()) }

// tryLease takes the spare's lease and reads its record again. The lease is nil if
// someone else has it, or the spare is gone.
func (s *Spare) tryLease() (*lease.Lease, error) {
	leased, err := lease.Try(s.file("lock"))
	if leased == nil {
		return nil, err
	}
	if err := s.load(); err != nil {
		leased.Release()
		return nil, err
	}
	return leased, nil
}

// ownsFolder reports whether the folder's .git file points back at this spare. It does not if the
// repository was copied: a folder beside the worktrees still belongs to the original.
func (s *Spare) ownsFolder() bool {
	admin, err := git.ReadGitFile(s.Path())
	return err == nil && admin == s.admin()
}
