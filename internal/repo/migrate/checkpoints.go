package migrate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
)

// In format 1, checkpoints/SERIES had a record and a ".delta" for each checkpoint, and a cursor. Their bytes
// were git objects, under a hold for each checkpoint. The first release had no checkpoints.

// oldHold is the kind of those holds.
const oldHold hold.Kind = "checkpoint"

type oldCheckpoint struct {
	rescue.Manifest
	Seen time.Time `json:"seen"`
	// Pinned is set for a checkpoint that has a message, or that an undo has replaced.
	Pinned bool `json:"pinned,omitempty"`
}

type oldCursor struct {
	Restored string `json:"restored,omitempty"`
	Newest   string `json:"newest,omitempty"`
	// Restoring is the checkpoint that an unfinished undo was going to.
	Restoring string `json:"restoring,omitempty"`
}

var (
	oldCheckpointFormat = record.Format[oldCheckpoint]{Version: 1}
	oldCursorFormat     = record.Format[oldCursor]{Version: 1}
	// A delta has since gained keys, and has lost none.
	oldDeltaFormat = record.Format[checkpoint.Delta]{Version: 1}
)

func (m migration) oldCheckpointsDir() string { return filepath.Join(m.w.State.Dir, "checkpoints") }

// convertLaterUsersCheckpoints is for a shared repository that another user has migrated. Only
// the owner of a private store can write to it, so each user's first command converts their own checkpoints.
func (m migration) convertLaterUsersCheckpoints(ctx context.Context) {
	if !disk.Exists(m.oldCheckpointsDir()) {
		return
	}
	turn, err := m.w.State.WaitTurn(ctx, state.MigrationQueue, nil)
	if err == nil {
		defer turn.End()
		err = m.convertCheckpoints(ctx)
	}
	if err != nil {
		m.w.Log.Warn("cannot convert the checkpoints of an older activework: "+err.Error(), problem.Run("try again outside any sandbox", "status"))
	}
}

// convertCheckpoints copies the user's checkpoints into their private store, and lets git's copies go.
func (m migration) convertCheckpoints(ctx context.Context) error {
	if !disk.Exists(m.oldCheckpointsDir()) {
		return nil
	}
	names, err := disk.List(m.oldCheckpointsDir())
	if err != nil {
		return err
	}
	if err := m.w.Checkpoints.MakeDir(); err != nil {
		return err
	}
	var othersIDs []string
	for _, name := range names {
		left, err := m.convertSeries(ctx, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		othersIDs = append(othersIDs, left...)
	}
	stillNeeded := func(label hold.Label) bool { return slices.Contains(othersIDs, label.ID) }
	if err := m.w.Holds.ReleaseKind(ctx, oldHold, stillNeeded); err != nil || len(othersIDs) > 0 {
		return err
	}
	m.w.Step("old holds released")
	return disk.RemoveTree(m.oldCheckpointsDir())
}

// convertSeries converts the user's own checkpoints of one checkout. It returns the ids of other users' checkpoints.
func (m migration) convertSeries(ctx context.Context, name string) (othersIDs []string, err error) {
	dir := filepath.Join(m.oldCheckpointsDir(), name)
	held, err := lease.Wait(ctx, filepath.Join(dir, "lock"))
	if errors.Is(err, lease.ErrGone) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer held.Release()
	ids, err := record.IDs(dir)
	if err != nil {
		return nil, err
	}
	user := disk.Owner(m.w.Checkpoints.Dir())
	var own []string
	for _, id := range ids {
		if disk.Owner(filepath.Join(dir, id+".json")) == user {
			own = append(own, id)
		} else {
			othersIDs = append(othersIDs, id)
		}
	}
	if len(own) == 0 {
		return othersIDs, nil
	}

	series, err := m.w.Checkpoints.Series(name).Open(ctx)
	if err != nil {
		return nil, err
	}
	defer series.Close()
	if at, found, _ := oldCursorFormat.Load(filepath.Join(dir, "cursor")); found { // Without one, undo starts from the newest.
		err := series.SetCursor(checkpoint.Cursor{
			Restored: at.Restored, Newest: at.Newest, Next: at.Restoring, WantedWhole: at.Restoring != "",
		})
		if err != nil {
			return nil, err
		}
	}
	for _, id := range own {
		if err := m.convertCheckpoint(ctx, series, dir, id); err != nil {
			return nil, fmt.Errorf("%s: %w", id, err)
		}
	}
	disk.Flush() // The old copies are about to go.
	for _, id := range own {
		if err := removeAll(dir, id+".json", id+".delta"); err != nil {
			return nil, err
		}
	}
	return othersIDs, nil
}

func (m migration) convertCheckpoint(ctx context.Context, series *checkpoint.OpenSeries, dir, id string) error {
	path := filepath.Join(dir, id+".json")
	old, _, recordErr := oldCheckpointFormat.Load(path)
	delta, hasDelta, deltaErr := oldDeltaFormat.Load(filepath.Join(dir, id+".delta"))
	if err := errors.Join(recordErr, deltaErr); isUnreadable(err) || err == nil && !hasDelta {
		kept, err := m.w.State.SetAside(path)
		if err == nil {
			m.w.Log.Warn("the checkpoint " + id + " is damaged, and was set aside as " + kept)
		}
		return err
	} else if err != nil {
		return err
	}

	saved := checkpoint.Checkpoint{Manifest: old.Manifest, Seen: old.Seen}
	saved.Kind = rescue.Checkpoint
	saved.BeforeUndo = old.Cause == "before undo"
	saved.HasMessage = old.Pinned && !saved.BeforeUndo
	if saved.BeforeUndo {
		saved.Endangered = old.At
	}
	if err := series.Import(ctx, saved, &delta, hold.Label{Kind: oldHold, ID: id}); err != nil {
		return err
	}
	m.w.Step("checkpoint converted")
	return nil
}
