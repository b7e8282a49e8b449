package share

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
)

// outbox is a run's own copy of the annex. The run pushes from the outbox, because another command's
// fetch could empty the annex in the middle of the push.
type outbox struct {
	path  string
	lease *lease.Lease
}

func outboxesDir(w *workspace.Workspace) string { return filepath.Join(w.Board().Dir, "outboxes") }

// openOutbox takes the lease on the run's outbox, waiting for the run's other tasks.
func (x *exchange) openOutbox(ctx context.Context, run string) (*outbox, error) {
	if err := state.MakeDir(outboxesDir(x.w), 0o777); err != nil {
		return nil, fmt.Errorf("create the folder for pushes: %w", err)
	}
	path := filepath.Join(outboxesDir(x.w), run)
	leased, err := lease.Try(path + ".lock")
	if leased == nil && err == nil {
		turnErr := x.withTurnReleased(ctx, func() { leased, err = lease.Wait(ctx, path+".lock") })
		err = errors.Join(err, turnErr)
	}
	if err != nil {
		leased.Release()
		return nil, fmt.Errorf("wait for this run's other pushes: %w", err)
	}
	return &outbox{path: path, lease: leased}, nil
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

// close deletes the outbox. If that fails, its lease's file stays for clearDeadOutboxes to find.
func (o *outbox) close() {
	defer o.lease.Release()
	if err := disk.RemoveTree(o.path); err == nil {
		_ = o.lease.End()
	}
}

// clearDeadOutboxes deletes the outboxes of runs that were killed. What it cannot delete is left for the next command.
func clearDeadOutboxes(w *workspace.Workspace) {
	names, _ := disk.List(outboxesDir(w))
	for _, name := range names {
		path, isLock := strings.CutSuffix(filepath.Join(outboxesDir(w), name), ".lock")
		if !isLock {
			continue
		}
		if leased, _ := lease.Try(path + ".lock"); leased != nil {
			(&outbox{path: path, lease: leased}).close()
		}
	}
}
