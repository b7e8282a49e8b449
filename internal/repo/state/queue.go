package state

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
)

// Queue names a kind of work that one process at a time may do in a repository.
type Queue string

// These queues are for slow work. Join MigrationQueue first, then TasksQueue, and then at most one of
// the others. Join them all before taking the repository's lock.
const (
	// MigrationQueue is for bringing the stored state to the present format.
	MigrationQueue Queue = "migration"
	// TasksQueue is for taking and testing the leases of tasks.
	TasksQueue Queue = "tasks"
	// MergeQueue is for moving trunk.
	MergeQueue Queue = "merge"
	// FetchQueue is for fetching branches, and ShareQueue for exchanging claims with the remote.
	FetchQueue Queue = "fetch"
	ShareQueue Queue = "share"
	// RebuildQueue is for bringing back the folder of a registered worktree.
	RebuildQueue Queue = "rebuild"
	// SparesQueue is for making and discarding spares.
	SparesQueue Queue = "spares"
)

// CommitQueue is for running git's commit hooks. Many hooks use the stash, which all worktrees share, so two at once
// would swap their files. It may be joined under the queues above, and no lock is taken under it.
const CommitQueue Queue = "commit"

// These queues are for one short write. They may be joined under any other lock, and no lock is taken under them.
const (
	// HoldsQueue is for changing what is held from git gc.
	HoldsQueue Queue = "holds"
	// RecordsQueue is for changing a worktree's record, the dropped commits or the trust record. They are also written outside the repository's lock.
	RecordsQueue Queue = "records"
)

// Turn is the place at the head of a queue.
type Turn struct{ lock *disk.Lock }

// End lets the next process have its turn. It may be called more than once.
func (t *Turn) End() { t.lock.Unlock() }

// WaitTurn waits in a queue, without a time limit. It calls waiting, if that is not nil, when someone else is ahead.
func (s Store) WaitTurn(ctx context.Context, queue Queue, waiting func()) (*Turn, error) {
	if err := MakeDir(s.Dir, 0o777); err != nil {
		return nil, fmt.Errorf("join the %s queue: %w", queue, err)
	}
	path := filepath.Join(s.Dir, string(queue)+".lock")
	lock, err := disk.TryLock(path)
	if err != nil {
		return nil, fmt.Errorf("join the %s queue: %w", queue, err)
	}
	if lock != nil {
		return &Turn{lock}, nil
	}
	if waiting != nil {
		waiting()
	}
	if lock, err = disk.WaitLock(ctx, path); err != nil {
		return nil, err
	}
	return &Turn{lock}, nil
}
