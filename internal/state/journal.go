package state

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/record"
)

// Journal records what a command is about to do, so that another can finish
// or undo it. An entry's author holds its lock, which shows that it lives.
type Journal[T any] struct{ dir string }

// NewJournal returns the journal with this name.
func NewJournal[T any](s Store, name string) Journal[T] {
	return Journal[T]{filepath.Join(s.Dir, name)}
}

// Entry is one recorded intent.
type Entry[T any] struct {
	Intent T
	path   string
	lock   *disk.Lock
}

// Begin records an intent durably. The caller holds the repository's lock.
func (j Journal[T]) Begin(intent T) (*Entry[T], error) {
	if err := os.MkdirAll(j.dir, 0o777); err != nil {
		return nil, err
	}
	entry := &Entry[T]{Intent: intent, path: filepath.Join(j.dir, NewID())}
	var err error
	if entry.lock, err = disk.WaitLock(context.Background(), entry.path+".lock"); err != nil {
		return nil, err
	}
	if err := (record.Format[T]{Version: 1}).Save(entry.path+".json", intent); err != nil {
		return nil, errors.Join(err, entry.Done())
	}
	return entry, nil
}

// Done deletes the entry: there is nothing left to finish or undo.
func (e *Entry[T]) Done() error {
	defer e.Leave()
	if err := disk.Remove(e.path + ".json"); err != nil {
		return err
	}
	return disk.Remove(e.path + ".lock")
}

// Leave gives the entry up, for a later command to deal with.
func (e *Entry[T]) Leave() {
	if e.lock != nil {
		e.lock.Unlock()
	}
}

// Abandoned reports whether the entry's author has died. The entry is then
// ours, until Done or Leave.
func (e *Entry[T]) Abandoned() (bool, error) {
	lock, err := disk.TryLock(e.path + ".lock")
	if lock == nil {
		return false, err
	}
	e.lock = lock
	if !disk.Exists(e.path + ".json") { // Its author finished just now.
		return false, e.Done()
	}
	return true, nil
}

// Alive reports whether the entry's author is still working on it.
func (e *Entry[T]) Alive() bool {
	if !disk.Exists(e.path + ".json") {
		return false
	}
	lock, err := disk.TryLock(e.path + ".lock")
	if lock != nil {
		lock.Unlock()
	}
	return lock == nil && err == nil
}

// Wait returns when the entry's author has finished or died.
func (e *Entry[T]) Wait(ctx context.Context) error {
	lock, err := disk.WaitLock(ctx, e.path+".lock")
	if err != nil {
		return err
	}
	if e.lock = lock; !disk.Exists(e.path + ".json") {
		return e.Done() // Waiting may have made the lock file anew.
	}
	e.Leave()
	return nil
}

// Entries lists the journal, oldest first.
func (j Journal[T]) Entries() ([]*Entry[T], error) {
	names, err := disk.List(j.dir)
	if err != nil {
		return nil, err
	}
	var entries []*Entry[T]
	for _, name := range names {
		id, ok := strings.CutSuffix(name, ".json")
		if !ok {
			continue
		}
		intent, found, err := record.Format[T]{Version: 1}.Load(filepath.Join(j.dir, name))
		if err != nil {
			return nil, err
		}
		if found {
			entries = append(entries, &Entry[T]{Intent: intent, path: filepath.Join(j.dir, id)})
		}
	}
	return entries, nil
}

// Sweep deletes the lock files and temporary files that belong to no entry.
// The caller holds the repository's lock.
func (j Journal[T]) Sweep() {
	names, _ := disk.List(j.dir)
	for _, name := range names {
		id, isLock := strings.CutSuffix(name, ".lock")
		if isLock && !disk.Exists(filepath.Join(j.dir, id+".json")) || strings.HasPrefix(name, disk.TempPrefix) {
			_ = os.Remove(filepath.Join(j.dir, name))
		}
	}
}
