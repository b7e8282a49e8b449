package roster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// Store has the records of one repository's agents.
type Store struct {
	// Common is the git directory that all worktrees share.
	Common string
}

// ErrGone means that a record was deleted or moved since it was read.
var ErrGone = errors.New("the agent's record is gone")

// queue is for one short change to the records. No lock is taken under it.
const queue state.Queue = "agents"

var format = record.Format[Agent]{Version: 1, Volatile: true}

func folder(admin string) string { return filepath.Join(admin, "activework-agents") }

func (a Agent) path() string { return filepath.Join(folder(a.Admin), a.ID+".json") }

// In lists the agents of the checkout with this git directory, oldest first.
func (s Store) In(admin string) ([]Agent, error) {
	ids, err := record.IDs(folder(admin))
	if err != nil {
		return nil, fmt.Errorf("list the agents: %w", err)
	}
	var agents []Agent
	for _, id := range ids {
		found, err := s.Reload(Agent{ID: id, Admin: admin})
		// A crash of the machine can damage a record. An agent that still runs gets a new one from its next hook.
		if errors.Is(err, ErrGone) || record.IsDamaged(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		agents = append(agents, found)
	}
	return agents, nil
}

// All lists the agents of every checkout.
func (s Store) All() ([]Agent, error) {
	registry := filepath.Join(s.Common, "worktrees")
	names, err := disk.List(registry)
	if err != nil {
		return nil, fmt.Errorf("list the worktrees: %w", err)
	}
	all, err := s.In(s.Common)
	for _, name := range names {
		agents, failure := s.In(filepath.Join(registry, name))
		all = append(all, agents...)
		err = errors.Join(err, failure)
	}
	return all, err
}

// Reload reads an agent's record as it is now.
func (s Store) Reload(earlier Agent) (Agent, error) {
	current, found, err := format.Load(earlier.path())
	if err != nil {
		return earlier, fmt.Errorf("read an agent's record: %w", err)
	}
	if !found {
		return earlier, ErrGone
	}
	current.ID = earlier.ID
	current.Admin = earlier.Admin
	current.checkProcesses(func(host string) bool { return state.NewStore(s.Common).Hosts().IsThisHost(host) })
	return current, nil
}

// Update changes an agent's record as it is now, and returns the result.
func (s Store) Update(ctx context.Context, earlier Agent, change func(*Agent)) (Agent, error) {
	turn, err := state.NewStore(s.Common).WaitTurn(ctx, queue, nil)
	if err != nil {
		return earlier, err
	}
	defer turn.End()
	before, err := s.Reload(earlier)
	if err != nil {
		return earlier, err
	}
	after := before
	change(&after)
	if after.Equal(before) {
		return after, nil
	}
	return after, save(after)
}

// Equal reports whether two records say the same.
func (a Agent) Equal(other Agent) bool { return reflect.DeepEqual(a, other) }

// Post puts a message in an agent's inbox, and returns the record as it is then.
func (s Store) Post(ctx context.Context, to Agent, message Message) (Agent, error) {
	return s.Update(ctx, to, func(a *Agent) { a.Inbox = append(a.Inbox, message) })
}

// Add records a new agent, unless a running agent of its checkout is a rival. It returns the new agent, or that rival.
// The new agent takes the place of those that have exited, and gets their unread messages.
func (s Store) Add(ctx context.Context, added Agent, isRival func(Agent) bool) (Agent, error) {
	turn, err := state.NewStore(s.Common).WaitTurn(ctx, queue, nil)
	if err != nil {
		return added, err
	}
	defer turn.End()
	present, err := s.In(added.Admin)
	if err != nil {
		return added, err
	}
	if at := slices.IndexFunc(present, func(a Agent) bool { return a.IsRunning() && isRival(a) }); at >= 0 {
		return present[at], nil
	}

	added.ID = state.NewID()
	added.Since = time.Now().UTC()
	var replaced []Agent
	for _, old := range present {
		switch {
		case old.IsRunning():
		case s.inherits(added, old):
			added.Inbox = append(added.Inbox, old.Inbox...)
			replaced = append(replaced, old)
		case !old.HasWork() || time.Since(old.Since) > inboxLife:
			replaced = append(replaced, old)
		}
	}
	if len(replaced) > 0 { // Writing over the record passes its messages on in one step.
		added.ID = replaced[0].ID
		replaced = replaced[1:]
	}
	if err := save(added); err != nil {
		return added, err
	}
	for _, old := range replaced {
		err = errors.Join(err, disk.Remove(old.path()))
	}
	return added, err
}

// inboxLife is how long messages wait in the main checkout for their conversation to be resumed.
const inboxLife = 7 * 24 * time.Hour

// inherits reports whether a new agent gets the messages of one that has exited.
// A linked worktree is for one piece of work, but the agents of the main checkout are unrelated.
func (s Store) inherits(added, old Agent) bool {
	return added.Admin != s.Common || added.Session == old.Session
}

// Move makes an agent belong to another checkout.
func (s Store) Move(ctx context.Context, a Agent, admin string) (Agent, error) {
	turn, err := state.NewStore(s.Common).WaitTurn(ctx, queue, nil)
	if err != nil {
		return a, err
	}
	defer turn.End()
	moved := a
	moved.Admin = admin
	if err := state.MakeDir(folder(admin), 0o777); err != nil {
		return a, fmt.Errorf("move an agent's record: %w", err)
	}
	if err := disk.Rename(a.path(), moved.path()); err != nil && !disk.Exists(moved.path()) {
		return a, fmt.Errorf("move an agent's record: %w", err)
	}
	return moved, nil
}

func save(a Agent) error {
	err := state.MakeDir(folder(a.Admin), 0o777)
	if err == nil {
		err = format.Save(a.path(), a)
	}
	if err != nil {
		return fmt.Errorf("save an agent's record: %w", err)
	}
	return nil
}
