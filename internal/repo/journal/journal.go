// Package journal records what a command is about to do, so that a later command can
// finish or undo it after a crash. The author of an entry holds the entry's lease, so an
// entry whose lease is free has been abandoned.
//
// Start reading at Journal.Begin. The kinds of intent are in intent.go, and the
// package txn has the recovery for each kind.
package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

var intentFormat = record.Format[Intent]{Version: 2}

// Journal is one repository's intents.
type Journal struct{ dir string }

// New returns the journal in a repository's state directory.
func New(store state.Store) Journal { return Journal{filepath.Join(store.Dir, "journal")} }

// Entry is one recorded intent.
type Entry struct {
	Intent Intent
	// stem is the path of the record and of the lease, without the extension.
	stem  string
	lease *lease.Lease
}

func (e *Entry) recordPath() string { return e.stem + ".json" }
func (e *Entry) leasePath() string  { return e.stem + ".lock" }

// Began is when the intent was recorded.
func (e *Entry) Began() time.Time { return state.TimeOf(filepath.Base(e.stem)) }

// Begin records an intent durably. The caller holds the repository's lock.
func (j Journal) Begin(intent Intent) (*Entry, error) {
	if err := state.MakeDir(j.dir, 0o777); err != nil {
		return nil, fmt.Errorf("create the journal: %w", err)
	}
	entry := &Entry{Intent: intent, stem: filepath.Join(j.dir, state.NewID())}
	var err error
	if entry.lease, err = lease.Wait(context.Background(), entry.leasePath()); err != nil {
		return nil, fmt.Errorf("start an entry in the journal: %w", err)
	}
	if err := intentFormat.Save(entry.recordPath(), intent); err != nil {
		return nil, errors.Join(err, entry.Done())
	}
	return entry, nil
}

// Done deletes the entry: there is nothing left to finish or undo.
func (e *Entry) Done() error {
	defer e.Leave()
	if err := disk.Remove(e.recordPath()); err != nil {
		return err
	}
	return e.lease.End()
}

// Leave gives the entry up, for a later command to deal with. After Done it does nothing.
func (e *Entry) Leave() { e.lease.Release() }

// TakeOver takes the entry's lease if its author has died. The caller must then call Done or Leave.
func (e *Entry) TakeOver() (taken bool, err error) {
	if e.lease, err = lease.Try(e.leasePath()); e.lease == nil {
		return false, err
	}
	if !disk.Exists(e.recordPath()) { // Its author finished just now.
		return false, e.Done()
	}
	return true, nil
}

// Alive reports whether the entry's author is still working on it.
func (e *Entry) Alive() bool { return lease.IsHeld(e.leasePath()) }

// Wait returns when the entry's author has finished or died.
func (e *Entry) Wait(ctx context.Context) (err error) {
	if e.lease, err = lease.Wait(ctx, e.leasePath()); err != nil {
		return err
	}
	if !disk.Exists(e.recordPath()) {
		return e.Done() // Waiting has created the lease's file again, so delete it.
	}
	e.Leave()
	return nil
}

// UnfinishedError returns the refusal for a command that needs a path which this entry is working on.
func (e *Entry) UnfinishedError() error {
	return problem.New(problem.Refused, problem.InProgress, "The %s has not finished", e.Intent).
		Hint(problem.Run("details", "doctor"))
}

// Entries lists the journal, oldest first. An entry that cannot be read, or is of an
// unknown kind, may concern any worktree, so it is an error.
func (j Journal) Entries() ([]*Entry, error) {
	ids, err := record.IDs(j.dir)
	if err != nil {
		return nil, fmt.Errorf("read the journal: %w", err)
	}
	var entries []*Entry
	for _, id := range ids {
		entry := &Entry{stem: filepath.Join(j.dir, id)}
		intent, found, err := intentFormat.Load(entry.recordPath())
		if found {
			err = intent.check(entry.recordPath())
		}
		if record.IsDamaged(err) {
			return nil, state.Damaged(problem.Other, err)
		}
		if err != nil {
			return nil, err
		}
		if found {
			entry.Intent = intent
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// Sweep deletes the lock files and temporary files that belong to no entry.
// The caller holds the repository's lock.
func (j Journal) Sweep() {
	names, _ := disk.List(j.dir)
	for _, name := range names {
		id, isLock := strings.CutSuffix(name, ".lock")
		strayLock := isLock && !disk.Exists(filepath.Join(j.dir, id+".json"))
		if strayLock || strings.HasPrefix(name, disk.TempPrefix) {
			_ = os.Remove(filepath.Join(j.dir, name))
		}
	}
}
