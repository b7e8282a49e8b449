package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/record"
	"github.com/activework/activework/internal/sys/shell"
)

// intent is an entry of the journal. In format 1 it has no kind.
type intent struct {
	journal.Intent
	// InPlace is set while the migration finishes a merge of the first release.
	InPlace bool `json:"in_place,omitempty"`
}

var intentFormat = record.Format[intent]{Version: 2}

func (m migration) journalDir() string { return filepath.Join(m.w.State.Dir, "journal") }

func (m migration) convertIntents(ctx context.Context) error {
	ids, err := record.IDs(m.journalDir())
	if err != nil || len(ids) == 0 {
		return err
	}
	return txn.Locked(ctx, m.w, func(ctx context.Context) error {
		for _, id := range ids {
			if err := m.convertIntent(ctx, filepath.Join(m.journalDir(), id+".json")); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m migration) convertIntent(ctx context.Context, path string) error {
	if err := convertRemovals(path); err != nil {
		return err
	}
	stored, found, err := intentFormat.Load(path)
	if isUnreadable(err) {
		return nil
	}
	if !found || stored.Kind != "" {
		return err
	}
	if stored.Advance != nil {
		if err := m.finishMergeInPlace(ctx, path, stored); err != nil {
			return err
		}
	}
	return intentFormat.Save(path, intent{Intent: withKind(stored.Intent)})
}

// withKind gives an intent of format 1 the kind of the operation that it holds.
func withKind(old journal.Intent) journal.Intent {
	switch {
	case old.Create != nil:
		old.Kind = journal.Create
	case old.Restore != nil:
		old.Kind = journal.Restore
	case old.Advance != nil:
		old.Kind = journal.Advance
	default:
		old.Kind = journal.Remove
	}
	return old
}

// finishMergeInPlace finishes an interrupted merge of the first release. That release let git
// write straight into the checkout, so some files may be new, some old, and one empty.
// A merge of the second release is left to the ordinary recovery.
func (m migration) finishMergeInPlace(ctx context.Context, path string, stored intent) error {
	merge := stored.Advance
	checkouts, err := m.w.Repo.Worktrees(ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(checkouts, func(checkout git.Worktree) bool {
		return checkout.Path == merge.Path && checkout.Branch == merge.Branch
	})
	if at < 0 {
		return nil
	}
	checkout := checkouts[at]
	isOfSecondRelease := !stored.InPlace && disk.Exists(filepath.Join(checkout.Admin, "activework-swap"))
	if isOfSecondRelease || swap.IsHalfDone(checkout.Admin) { // The ordinary recovery knows what to do.
		return nil
	}
	shell.Stop(ctx, 0, git.CallerVar+"="+stored.Caller)
	if tip, err := m.w.Repo.ResolveCommit(ctx, git.Heads+merge.Branch); err != nil || tip != merge.Old {
		return err
	}

	stored.InPlace = true
	if err := intentFormat.Save(path, stored); err != nil {
		return err
	}
	if err := m.deleteEmptied(ctx, merge); err != nil {
		return err
	}
	if err := swap.Begin(checkout.Admin, checkout.Path); err != nil {
		return err
	}
	err = swap.Run(ctx, m.w, swap.Forward(checkout, merge.Old, merge.New, "merge: finished after an interruption"))
	if err != nil && !swap.IsHalfDone(checkout.Admin) {
		m.w.Log.Warn(fmt.Sprintf("the merge into %s was interrupted, may have changed some files, and cannot be finished: %v", merge.Branch, err),
			problem.Shell("look", "git", "-C", checkout.Path, "status"))
	}
	return nil
}

// deleteEmptied deletes the empty files among those that a merge changes. Git was killed
// while it wrote them, and finishing the merge writes them again.
func (m migration) deleteEmptied(ctx context.Context, merge *journal.AdvanceIntent) error {
	changes, err := m.w.Repo.Changes(ctx, merge.Old, merge.New)
	folders := disk.NewRealFolders(merge.Path)
	for _, change := range changes {
		file := filepath.Join(merge.Path, change.Path)
		if info, statErr := os.Lstat(file); statErr == nil && info.Mode().IsRegular() && info.Size() == 0 && folders.LeadTo(change.Path) {
			err = errors.Join(err, disk.Remove(file))
		}
	}
	return err
}
