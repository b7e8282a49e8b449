package roster

import (
	"cmp"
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

// ErrGone means that a record was deleted, replaced or moved since it was read.
var ErrGone = errors.New("the agent's record is gone")

// queue lets one process at a time change the records. Keep each change short, and take no other lock during it.
const queue state.Queue = "agents"

func (s Store) waitTurn(ctx context.Context) (*state.Turn, error) {
	turn, err := state.NewStore(s.Common).WaitTurn(ctx, queue, nil)
	if err != nil {
		return nil, fmt.Errorf("lock the agents' records: %w", err)
	}
	return turn, nil
}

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

// Reload reads an agent's record again. It needs only the ID and Admin of the earlier copy.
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

// ReloadAnywhere is Reload for a record that may have moved to another checkout.
func (s Store) ReloadAnywhere(earlier Agent) (Agent, error) {
	current, err := s.Reload(earlier)
	if !errors.Is(err, ErrGone) {
		return current, err
	}
	all, err := s.All()
	if at := slices.IndexFunc(all, func(a Agent) bool { return a.ID == earlier.ID }); at >= 0 {
		return all[at], nil
	}
	return earlier, cmp.Or(err, ErrGone)
}

// Update reads an agent's record again, wherever it is now. It applies a change, saves the result and returns it.
func (s Store) Update(ctx context.Context, earlier Agent, change func(*Agent)) (Agent, error) {
	turn, err := s.waitTurn(ctx)
	if err != nil {
		return earlier, err
	}
	defer turn.End()
	before, err := s.ReloadAnywhere(earlier)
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

// Post puts a message in an agent's inbox, and returns the updated record.
// If a new agent has taken over that inbox meanwhile, the new agent gets the message.
func (s Store) Post(ctx context.Context, to Agent, message Message) (Agent, error) {
	add := func(a *Agent) { a.Inbox = append(a.Inbox, message) }
	updated, err := s.Update(ctx, to, add)
	if !errors.Is(err, ErrGone) {
		return updated, err
	}
	present, err := s.In(to.Admin)
	if successor := Primary(present); successor != nil && s.inheritsInbox(*successor, to) {
		return s.Update(ctx, *successor, add)
	}
	return to, cmp.Or(err, ErrGone)
}

// Delete deletes an agent's record, unless the record has unread messages.
func (s Store) Delete(ctx context.Context, a Agent) error {
	turn, err := s.waitTurn(ctx)
	if err != nil {
		return err
	}
	defer turn.End()
	current, err := s.Reload(a)
	if err != nil || len(current.Inbox) > 0 {
		return err
	}
	return disk.Remove(current.path())
}

// Add records a new agent and returns it. If isDuplicate matches a running agent of the same checkout, Add
// returns that agent and records nothing. The new agent replaces those that have exited, and gets their unread messages.
func (s Store) Add(ctx context.Context, added Agent, isDuplicate func(Agent) bool) (Agent, error) {
	turn, err := s.waitTurn(ctx)
	if err != nil {
		return added, err
	}
	defer turn.End()
	present, err := s.In(added.Admin)
	if err != nil {
		return added, err
	}
	for _, other := range present {
		if other.IsRunning() && isDuplicate(other) {
			return other, nil
		}
	}

	added.ID = state.NewID()
	added.Since = time.Now().UTC()
	var replaced []Agent
	for _, old := range present {
		if old.IsRunning() {
			continue
		}
		switch {
		case s.inheritsInbox(added, old):
			added.Inbox = append(added.Inbox, old.Inbox...)
			replaced = append(replaced, old)
		case !old.HasMessageToActOn() || time.Since(old.Since) > inboxLife:
			replaced = append(replaced, old)
		}
	}
	// Write over an old record, so that a crash cannot leave its messages in two records.
	// Rename it first, so that a process that still has the old id does not mistake the new agent for the old agent.
	if len(replaced) > 0 {
		if err := disk.Rename(replaced[0].path(), added.path()); err != nil {
			return added, fmt.Errorf("replace an agent's record: %w", err)
		}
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

// inheritsInbox reports whether a new agent gets the messages of one that has exited.
// A linked worktree is for one piece of work, but the agents of the main checkout are unrelated.
func (s Store) inheritsInbox(added, old Agent) bool {
	return added.Admin != s.Common || added.Session == old.Session
}

// Move moves an agent's record to the checkout with this git directory.
func (s Store) Move(ctx context.Context, a Agent, admin string) (Agent, error) {
	turn, err := s.waitTurn(ctx)
	if err != nil {
		return a, err
	}
	defer turn.End()
	moved := a
	moved.Admin = admin
	if err := state.MakeDir(folder(admin), 0o777); err != nil {
		return a, fmt.Errorf("move an agent's record: %w", err)
	}
	// Another hook of the same agent may have moved the record already.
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
