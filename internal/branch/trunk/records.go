package trunk

import (
	"fmt"
	"strings"
	"sync"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

// records are the branches' records. Each is read on first use.
type records struct {
	// owners has the branch that each id belongs to.
	owners map[string]string

	mu     sync.Mutex
	byName map[string]storedRecord
}

type storedRecord struct {
	state.Branch
	err error
}

// Record returns a local branch's record. It is empty if the branch has none, or if the record cannot be read.
// A command that changes or publishes a branch must call CheckRecord too.
func (b *Branches) Record(name string) state.Branch { return b.readRecord(name).Branch }

// CheckRecord returns an error if a branch has a record that cannot be read.
func (b *Branches) CheckRecord(name string) error {
	err := b.readRecord(name).err
	if record.IsDamaged(err) {
		return state.Damaged(problem.StateDamaged, err)
	}
	if err != nil {
		return fmt.Errorf("read the record of the branch %s: %w", name, err)
	}
	return nil
}

func (b *Branches) readRecord(name string) storedRecord {
	id := b.Settings[name].Get(state.BranchIDKey)
	if id == "" || b.NameOf(id) != name {
		return storedRecord{}
	}
	b.records.mu.Lock()
	defer b.records.mu.Unlock()
	stored, known := b.records.byName[name]
	if !known {
		stored.Branch, stored.err = b.w.State.Branch(id)
		b.records.byName[name] = stored
	}
	return stored
}

// findOwners takes the branches' ids in the order of git's configuration. After git branch --copy two branches
// have the same id, and the original comes first.
func (b *Branches) findOwners(ids git.Settings) {
	b.records.owners = map[string]string{}
	b.records.byName = map[string]storedRecord{}
	for _, id := range ids {
		name := strings.TrimSuffix(strings.TrimPrefix(id.Key, "branch."), "."+state.BranchIDKey)
		if b.NameOf(id.Value) == "" && b.Tip(name) != "" {
			b.records.owners[id.Value] = name
		}
	}
}

// NameOf returns the present name of the local branch whose record has this id, or "".
func (b *Branches) NameOf(id string) string { return b.records.owners[id] }

// Managed reports whether cleanup may delete a branch without --all.
func (b *Branches) Managed(name string) bool {
	prefix := b.w.Config.BranchPrefix
	return prefix != "" && strings.HasPrefix(name, prefix) || b.Record(name).Created
}

// OrphanedRecords lists the ids of the records whose branches are gone.
func (b *Branches) OrphanedRecords() ([]string, error) {
	ids, err := b.w.State.BranchIDs()
	var orphans []string
	for _, id := range ids {
		if b.NameOf(id) == "" {
			orphans = append(orphans, id)
		}
	}
	return orphans, err
}
