package rescue

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/hold"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/record"
)

// History is what is kept of a worktree or a branch whose removal needed no
// rescue: where it was, its tip, and everything in its reflogs.
type History struct {
	Manifest
	Refs
	// Deleted is set if the branch went too, or was moved.
	Deleted bool `json:"deleted,omitempty"`
	// Checkpoints names the worktree's series of checkpoints, if it had one.
	Checkpoints string `json:"checkpoints,omitempty"`

	// batch names the file that this history is stored in. It also names the hold of the commits.
	batch string
}

// One file has all the removals of one transaction, so that a sweep needs one write and one hold.
var historyFormat = record.Format[[]*History]{Version: 1, Mode: 0o600}

// HistoryDir is the folder of the kept history.
func (s Store) HistoryDir() string { return filepath.Join(s.Dir, "history") }

func (s Store) historyPath(batch string) string { return filepath.Join(s.HistoryDir(), batch+".json") }

// Label names the hold of its commits.
func (h *History) Label() hold.Label { return hold.Label{Kind: hold.History, ID: h.batch} }

// KeepHistory reads the reflogs of what is about to be removed or moved, and
// keeps their commits. Shared lists trunk's commits.
func (s Store) KeepHistory(ctx context.Context, histories []*History, shared []string) error {
	var names []string
	var worthKeeping []*History
	batch := state.NewID()
	for _, h := range histories {
		if h.BranchLog == nil { // Otherwise the caller has passed the reflog of an earlier removal.
			var err error
			if h.Refs, err = readRefs(ctx, s.Repo, h.Admin, h.Branch); err != nil {
				return fmt.Errorf("read the reflogs of %s: %w", h.Name, err)
			}
		}
		own := distinct(append(h.objectNames(), h.Head, h.Tip))
		if h.Partial && len(own) <= 1 {
			continue // A creation that was rolled back, and in which nothing has happened.
		}
		h.batch = batch
		names = append(names, own...)
		worthKeeping = append(worthKeeping, h)
	}
	if len(worthKeeping) == 0 {
		return nil
	}
	objects, err := s.Repo.Objects(ctx, distinct(names))
	if err != nil {
		return err
	}
	if err := s.saveHistory(batch, worthKeeping); err != nil {
		return err
	}
	if _, err := s.Holds.Add(ctx, hold.Label{Kind: hold.History, ID: batch}, objects, shared); err != nil {
		return errors.Join(err, s.DropHistory(batch))
	}
	return nil
}

func (s Store) saveHistory(batch string, histories []*History) error {
	if len(histories) == 0 {
		return s.DropHistory(batch)
	}
	if err := state.MakeDir(s.HistoryDir(), 0o777); err != nil {
		return err
	}
	return historyFormat.Save(s.historyPath(batch), histories)
}

// HistoryBatches lists the ids of the files of kept history, oldest first.
func (s Store) HistoryBatches() ([]string, error) { return record.IDs(s.HistoryDir()) }

// HasHistory reports whether a file of kept history exists.
func (s Store) HasHistory(batch string) bool { return disk.Exists(s.historyPath(batch)) }

// DropHistory deletes one file of kept history, unless it is from a newer release.
func (s Store) DropHistory(batch string) error {
	if _, _, err := historyFormat.Load(s.historyPath(batch)); record.IsNewer(err) {
		return nil
	}
	return disk.Remove(s.historyPath(batch))
}

// Histories returns the kept history, newest first, and an error for each file that it cannot read.
func (s Store) Histories() ([]*History, []error) {
	batches, err := s.HistoryBatches()
	if err != nil {
		return nil, []error{err}
	}
	var all []*History
	var unreadable []error
	for _, batch := range slices.Backward(batches) {
		histories, _, err := historyFormat.Load(s.historyPath(batch))
		if err != nil {
			unreadable = append(unreadable, err)
		}
		for _, h := range histories {
			h.batch = batch
			all = append(all, h)
		}
	}
	return all, unreadable
}

// HistoryOf returns the history of the removal with this id, or nil.
func (s Store) HistoryOf(id string) *History {
	histories, _ := s.Histories()
	if i := slices.IndexFunc(histories, func(h *History) bool { return h.ID == id }); i >= 0 {
		return histories[i]
	}
	return nil
}

// ForgetHistory drops the history of a removal that was undone or restored, if
// there is any. The caller holds the repository's lock.
func (s Store) ForgetHistory(id string) error {
	h := s.HistoryOf(id)
	if h == nil {
		return nil
	}
	histories, _, err := historyFormat.Load(s.historyPath(h.batch))
	if err != nil {
		return err
	}
	return s.saveHistory(h.batch, slices.DeleteFunc(histories, func(other *History) bool { return other.ID == id }))
}

// HoldAgain makes new holds for histories that have lost theirs. It holds the commits that git still has.
func (s Store) HoldAgain(ctx context.Context, histories []*History) error {
	names := map[hold.Label][]string{}
	for _, h := range histories {
		names[h.Label()] = slices.Concat(names[h.Label()], h.objectNames(), []string{h.Head, h.Tip})
	}
	for label, wanted := range names {
		objects, err := s.Repo.Objects(ctx, distinct(wanted))
		if err != nil {
			return err
		}
		if _, err := s.Holds.Add(ctx, label, objects, nil); err != nil {
			return err
		}
	}
	return nil
}
