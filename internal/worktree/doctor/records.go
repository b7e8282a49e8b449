package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/work/task"
)

// damagedFile returns the finding for an error of view.Load, if a damaged file caused it. Otherwise it
// returns nil.
func damagedFile(err error) *Finding {
	switch {
	case problem.Is(err, problem.ClaimsDamaged):
		return &Finding{Code: ClaimsDamaged, Message: err.Error(), fix: anyTransaction}
	case record.IsDamaged(err):
		return &Finding{Code: StateDamaged, Message: err.Error(), fix: anyTransaction}
	}
	return nil
}

// setDamagedFilesAside moves away each file that keeps a view from being read.
func setDamagedFilesAside(ctx context.Context, w *workspace.Workspace) ([]*Finding, error) {
	var fixed []*Finding
	err := txn.Locked(ctx, w, func(ctx context.Context) error {
		for {
			_, cause := view.Load(ctx, w)
			finding := damagedFile(cause)
			isRepeat := func(earlier *Finding) bool { return strings.HasPrefix(earlier.Message, finding.Message) }
			if finding == nil || slices.ContainsFunc(fixed, isRepeat) {
				return cause
			}
			kept, err := setAside(ctx, w, cause)
			if err != nil {
				return fmt.Errorf("set a damaged file aside: %w", err)
			}
			finding.Message += "; it is kept as " + kept
			finding.Fixed = true
			fixed = append(fixed, finding)
		}
	})
	return fixed, err
}

func setAside(ctx context.Context, w *workspace.Workspace, cause error) (string, error) {
	if damaged, isRecord := errors.AsType[*record.DamagedError](cause); isRecord {
		return w.State.SetAside(damaged.Path)
	}
	return w.Claims.SetAside(ctx, time.Now())
}

// checkRecords finds the unreadable records that other commands silently skip.
func (d *diagnosis) checkRecords(context.Context) error {
	for _, tree := range d.AllTrees() {
		d.reportUnreadable(StateDamaged, tree.RecordErr(), "")
	}
	ids, err := d.Workspace.State.BranchIDs()
	if err != nil {
		return err
	}
	for _, id := range ids {
		_, err := d.Workspace.State.Branch(id)
		d.reportUnreadable(StateDamaged, err, "")
	}
	_, err = d.Workspace.State.Dropped()
	d.reportUnreadable(StateDamaged, err, "")
	for _, err := range task.NewStore(d.Workspace.State).Unreadable() {
		d.reportUnreadable(StateDamaged, err, "")
	}
	for dir, err := range d.Workspace.Rescues.Unreadable() {
		d.reportUnreadable(RescueDamaged, fmt.Errorf("A rescue cannot be read, though its files may still be there: %w", err), dir) //nolint:staticcheck // A finding is a sentence.
	}
	entries, _ := d.Workspace.Rescues.List()
	for _, entry := range entries {
		switch err := entry.CheckRecords(); {
		case record.IsDamaged(err):
			d.problem(RescueDamaged, "%v", err).fixedBy(setRecordAside(entry, err))
		case err != nil:
			d.reportUnreadable(RescueDamaged, err, "")
		}
	}
	return nil
}

// setRecordAside sets a rescue's damaged record aside. The rescue can be restored without that record.
func setRecordAside(entry *rescue.Entry, cause error) fix {
	return func(ctx context.Context, tx *txn.Tx) error {
		if err := entry.CheckOutMissingOnRestore(); err != nil {
			return err
		}
		_, err := setAside(ctx, tx.Workspace, cause)
		return err
	}
}

// reportUnreadable reports the error from reading a record, if there is one. For a damaged record, the fix
// sets the file aside, or the whole folder if one is given.
func (d *diagnosis) reportUnreadable(code Code, err error, folder string) {
	damaged, isDamaged := errors.AsType[*record.DamagedError](err)
	switch {
	case err == nil:
	case record.IsNewer(err):
		d.problem(NewerRecord, "%v", err)
	case !isDamaged:
		d.problem(code, "%v", err)
	default:
		d.problem(code, "%v", err).fixedBy(func(_ context.Context, tx *txn.Tx) error {
			kept, err := tx.Workspace.State.SetAside(cmp.Or(folder, damaged.Path))
			if err == nil {
				tx.Workspace.Log.Info("Set aside as " + kept)
			}
			return err
		})
	}
}

func (d *diagnosis) checkJournal(context.Context) error {
	for _, entry := range d.Intents {
		if !entry.Alive() {
			d.problem(Interrupted, "The %s was interrupted", entry.Intent).fixedBy(anyTransaction)
		}
	}
	if len(d.Intents) > 0 {
		return nil
	}
	// A staged rescue with no journal entry is from a removal whose entry was damaged or deleted.
	for _, staged := range d.Workspace.Rescues.StagedEntries() {
		d.problem(Interrupted, "The removal of %s was interrupted, and its record is lost", staged.Name).
			fixedBy(func(ctx context.Context, _ *txn.Tx) error {
				if staged.Taken() {
					return staged.LeaveStaging()
				}
				return staged.PutBack(ctx)
			})
	}
	return nil
}

func (d *diagnosis) checkTrash(context.Context) error {
	if d.Workspace.Rescues.HasTrash() {
		d.note(Trash, "Removed files are still to be deleted").hint(problem.Run("finish that", "cleanup"))
	}
	return nil
}
