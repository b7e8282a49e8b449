package state

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

// Store is one repository's state.
type Store struct{ Dir string }

// NewStore returns the state of the repository with this common directory.
func NewStore(common string) Store { return Store{filepath.Join(common, ownName)} }

// Ledger lists the husks and commits that we keep track of.
type Ledger struct {
	// Husks is keyed by path.
	Husks map[string]Husk `json:"husks"`
	// PullCommits is keyed by commit id.
	PullCommits map[string]PullCommit `json:"pull_commits,omitempty"`
}

// PullCommit is a commit that came from a pull request, or a copy of one.
type PullCommit struct {
	// Vouched is set once the user has vouched for the commit, or if the commit was the tip of a branch on the remote.
	Vouched bool `json:"read,omitempty"`
	// Identity is a digest of the author, author date and subject. A copy of an unread commit has the same Identity or the same Tree.
	Identity string `json:"identity,omitempty"`
	Tree     string `json:"tree,omitempty"`
}

// Husk is the empty folder of a removed worktree. It was left because a process stood in it.
type Husk struct {
	// Name is the name of the removed worktree. Removal is the id of the removal, and of its rescue if there is one.
	Name    string `json:"name"`
	Removal string `json:"removal"`
}

// Format is the version of the stored state as a whole. It is stored as the ledger's
// version. Every command reads the ledger, so a build that is too old stops there.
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
		return kept, fmt.Errorf("set the damaged record aside: %w", err)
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
func (s Store) Sweep(ctx context.Context) {
	turn, err := s.WaitTurn(ctx, RecordsQueue, nil) // Some records are written without that lock.
	if err != nil {
		return
	}
	defer turn.End()
	names, _ := disk.List(s.Dir)
	for _, name := range names {
		if strings.HasPrefix(name, disk.TempPrefix) {
			_ = os.Remove(filepath.Join(s.Dir, name))
		}
	}
}
