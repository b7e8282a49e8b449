package board

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// Copy is the board as this clone has last seen it.
type Copy struct {
	// Source is the remote and the ref that it came from.
	Source string `json:"source"`
	Board  Board  `json:"board"`
	// Commit is the commit that the board came from. It is "" if the remote had no such ref.
	Commit string `json:"commit,omitempty"`
	// At is when the remote last had this board, as far as we know. It is zero if we have never fetched.
	At time.Time `json:"at,omitzero"`
	// Pushes counts the pushes since the last fetch.
	Pushes int `json:"pushes,omitempty"`
	// Accepted is set if the remote has taken this clone's last push.
	Accepted bool `json:"accepted,omitempty"`
}

// Store is what one clone keeps about the shared claims.
type Store struct {
	// Dir is the store's folder. Source names the remote and the ref.
	Dir, Source string
}

var copyFormat = record.Format[Copy]{Version: 1, Volatile: true}

func (s Store) copyPath() string { return filepath.Join(s.Dir, "copy.json") }

// Load returns the last copy. A copy that is damaged, or that came from another ref, counts as never fetched.
func (s Store) Load() (Copy, error) {
	last, _, err := copyFormat.Load(s.copyPath())
	if err != nil && !record.IsDamaged(err) {
		return Copy{}, err
	}
	if last.Source != s.Source {
		return Copy{Source: s.Source}, nil
	}
	return last, nil
}

// Save replaces the copy.
func (s Store) Save(latest Copy) error { return copyFormat.Save(s.copyPath(), latest) }

// CloneID returns this clone's id, or "" if it has none yet. The id depends on the inode of its file,
// so a copy of the clone gets a different id.
func (s Store) CloneID() string {
	path := filepath.Join(s.Dir, "clone")
	random, err := disk.Read(path)
	info, statErr := os.Stat(path)
	if err != nil || statErr != nil {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(random, " %d", disk.StampOf(info).Inode))
	return hex.EncodeToString(sum[:8])
}

// Holder returns this clone as others see it, and gives it an id if it has none.
func (s Store) Holder() (Holder, error) {
	machine, _ := os.Hostname()
	if id := s.CloneID(); id != "" {
		return Holder{Clone: id, Machine: machine}, nil
	}
	if err := state.MakeDir(s.Dir, 0o777); err != nil {
		return Holder{}, fmt.Errorf("create the folder for shared claims: %w", err)
	}
	if err := disk.WriteNew(filepath.Join(s.Dir, "clone"), []byte(rand.Text())); err != nil {
		return Holder{}, fmt.Errorf("give this clone an id: %w", err)
	}
	id := s.CloneID()
	if id == "" {
		return Holder{}, fmt.Errorf("cannot read this clone's id in %s", s.Dir)
	}
	return Holder{Clone: id, Machine: machine}, nil
}
