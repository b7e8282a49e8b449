// Package state keeps what outlives a claim, under activework/ in git's common
// directory. Every record carries a format version.
package state

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

// Store is one repository's state.
type Store struct{ Dir string }

// NewStore returns the state of the repository with this common directory.
func NewStore(common string) Store { return Store{filepath.Join(common, ownName)} }

// NewID returns an id that is unique and sorts by time.
func NewID() string { return IDAt(time.Now()) }

// IDAt is NewID for another time than now.
func IDAt(at time.Time) string {
	stamp := at.UTC().Format("20060102-150405.000")
	return strings.Replace(stamp, ".", "", 1) + "-" + strings.ToLower(rand.Text()[:4])
}

// Branch is a branch that was created here.
type Branch struct {
	// Base is the ref it started from, and Fork the commit. A branch taken from
	// a remote has no Fork, since it came with commits of its own.
	Base string `json:"base,omitempty"`
	Fork string `json:"fork,omitempty"`
}

// Ledger lists the things of ours that have no admin directory to live in.
type Ledger struct {
	Branches map[string]Branch `json:"branches"`
	// Husks is keyed by path.
	Husks map[string]Husk `json:"husks"`
	// PullCommits is keyed by commit id.
	PullCommits map[string]PullCommit `json:"pull_commits,omitempty"`
}

// PullCommit is a commit that came from a pull request, or a copy of one.
type PullCommit struct {
	// Read is set once the user has vouched for it, or if it was the tip of one of the remote's own branches.
	Read bool `json:"read,omitempty"`
	// Identity is a digest of the author, author date and subject. It and Tree recognise a copy of an unread commit.
	Identity string `json:"identity,omitempty"`
	Tree     string `json:"tree,omitempty"`
}

// Husk is a folder that a removal left for a process.
type Husk struct {
	// Name is the worktree that was there, and Removal the id of its rescue, if it has one.
	Name    string `json:"name"`
	Removal string `json:"removal"`
}

// Format is the version of the stored state as a whole. The ledger's version says it,
// and every command reads the ledger, so a build that is too old stops there.
const Format = 2

var ledgerFormat = record.Format[Ledger]{Version: Format}

// StoredFormat returns the format that the state is in. It is 0 if there is no ledger.
func (s Store) StoredFormat() (int, error) { return record.VersionOf(s.ledgerPath()) }

// startLedger gives a new state directory an empty ledger, unless another command has just done so.
func (s Store) startLedger() error {
	data, err := ledgerFormat.Encode(Ledger{})
	if err != nil {
		return err
	}
	return disk.WriteNew(s.ledgerPath(), data)
}

func (s Store) ledgerPath() string { return filepath.Join(s.Dir, "state.json") }

// Ledger reads the ledger.
func (s Store) Ledger() (*Ledger, error) {
	ledger, _, err := ledgerFormat.Load(s.ledgerPath())
	if record.IsDamaged(err) {
		return nil, Damaged(problem.StateDamaged, err)
	}
	if err != nil {
		return nil, err
	}
	if ledger.Branches == nil {
		ledger.Branches = map[string]Branch{}
	}
	if ledger.Husks == nil {
		ledger.Husks = map[string]Husk{}
	}
	return &ledger, nil
}

// SaveLedger replaces the ledger.
func (s Store) SaveLedger(ledger *Ledger) error {
	return ledgerFormat.Save(s.ledgerPath(), *ledger)
}

// SetAside moves a damaged file or folder out of the way, and returns where it is kept.
func (s Store) SetAside(path string) (string, error) {
	kept := filepath.Join(s.Dir, "damaged-"+NewID()+"-"+filepath.Base(path))
	if err := os.Rename(path, kept); err != nil {
		return kept, err
	}
	if path == s.ledgerPath() { // Without a ledger, nothing would say the format.
		return kept, s.startLedger()
	}
	return kept, nil
}

// Damaged is the failure of a command that needs a record which does not parse.
func Damaged(code problem.Code, cause error) error {
	return problem.Wrap(problem.Failed, code, cause).Hint(problem.Run("set it aside", "doctor", "--fix"))
}

// Sweep deletes the temporary files that a crash left. The caller holds the
// repository's lock.
func (s Store) Sweep() {
	names, _ := disk.List(s.Dir)
	for _, name := range names {
		if strings.HasPrefix(name, disk.TempPrefix) {
			_ = os.Remove(filepath.Join(s.Dir, name))
		}
	}
}

// TimeOf returns when an id was made, or the zero time for anything else.
func TimeOf(id string) time.Time {
	const seconds, millis = len("20060102-150405"), 3
	if len(id) < seconds+millis {
		return time.Time{}
	}
	at, _ := time.Parse("20060102-150405.000", id[:seconds]+"."+id[seconds:seconds+millis])
	return at
}
