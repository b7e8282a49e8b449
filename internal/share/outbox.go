package share

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/disk"
	"github.com/activework/activework/internal/state"
	"github.com/activework/activework/internal/workspace"
)

// outbox is a run's own copy of the annex. The run pushes its branches from
// there, since another command's fetch would empty the annex under the push.
type outbox struct {
	path string
	lock *disk.Lock
}

func outboxesDir(w *workspace.Workspace) string { return filepath.Join(w.Board().Dir, "outboxes") }

// openOutbox waits until no other task of a run has its outbox. Outboxes are opened
// and closed only during a turn, so nobody keeps a lock whose file has been deleted.
func (x *exchange) openOutbox(ctx context.Context, run string) (*outbox, error) {
	if err := state.MakeDir(outboxesDir(x.w), 0o777); err != nil {
		return nil, fmt.Errorf("create the folder for pushes: %w", err)
	}
	path := filepath.Join(outboxesDir(x.w), run)
	for ctx.Err() == nil {
		lock, err := disk.TryLock(path + ".lock")
		if err != nil {
			return nil, fmt.Errorf("lock the folder for this run's pushes: %w", err)
		}
		if lock != nil {
			return &outbox{path: path, lock: lock}, nil
		}
		if err := x.outOfTurn(ctx, func() { awaitUnlock(ctx, path+".lock") }); err != nil {
			return nil, err
		}
	}
	return nil, context.Cause(ctx)
}

// awaitUnlock returns once a lock is free, or cannot be waited for.
func awaitUnlock(ctx context.Context, path string) {
	if lock, err := disk.WaitLock(ctx, path); err == nil {
		lock.Unlock()
	}
}

// copyFrom makes the outbox a copy of an annex.
func (o *outbox) copyFrom(annex string) error {
	if err := disk.RemoveTree(o.path); err != nil {
		return fmt.Errorf("clear the last push away: %w", err)
	}
	if err := disk.Copy(annex, o.path, nil); err != nil {
		return fmt.Errorf("copy the shared claims for a push: %w", err)
	}
	return nil
}

// moveTo replaces an annex with the outbox.
func (o *outbox) moveTo(annex string) error {
	if err := disk.RemoveTree(annex); err != nil {
		return fmt.Errorf("clear the old shared claims away: %w", err)
	}
	if err := os.Rename(o.path, annex); err != nil {
		return fmt.Errorf("keep the pushed claims: %w", err)
	}
	return nil
}

// close deletes the outbox. If that fails, its lock file stays for clearDeadOutboxes to find.
func (o *outbox) close() {
	if err := disk.RemoveTree(o.path); err == nil {
		_ = os.Remove(o.path + ".lock")
	}
	o.lock.Unlock()
}

// clearDeadOutboxes deletes the outboxes of runs that were killed. What it cannot delete is left for the next command.
func clearDeadOutboxes(w *workspace.Workspace) {
	names, _ := disk.List(outboxesDir(w))
	for _, name := range names {
		path, isLock := strings.CutSuffix(filepath.Join(outboxesDir(w), name), ".lock")
		if !isLock {
			continue
		}
		if lock, _ := disk.TryLock(path + ".lock"); lock != nil {
			(&outbox{path: path, lock: lock}).close()
		}
	}
}
