package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
)

// SaveBranch saves a branch's record. It takes the repository's lock, because git fails if two processes write the
// configuration at once. It does nothing if the record belongs to a branch that has been deleted meanwhile.
func SaveBranch(ctx context.Context, w *workspace.Workspace, name string, record state.Branch) error {
	return Locked(ctx, w, func(ctx context.Context) error { return saveBranch(ctx, w, name, record) })
}

// SavePushedBranch is SaveBranch, and also gives the branch the settings for its upstream.
func SavePushedBranch(ctx context.Context, w *workspace.Workspace, name string, record state.Branch, upstream git.Settings) error {
	return Locked(ctx, w, func(ctx context.Context) error {
		if err := w.Repo.SetBranchConfig(ctx, name, upstream); err != nil {
			return err
		}
		return saveBranch(ctx, w, name, record)
	})
}

func saveBranch(ctx context.Context, w *workspace.Workspace, name string, record state.Branch) error {
	settings, err := w.Repo.BranchConfig(ctx)
	if err != nil {
		return err
	}
	id := settings[name].Get(state.BranchIDKey)
	if record.ID != "" && record.ID != id {
		return nil
	}
	if record.ID == "" {
		if tip, err := w.Repo.ResolveCommit(ctx, git.Heads+name); tip == "" || err != nil {
			return err
		}
		record.ID = id
		if usedByAnother(settings, id, name) {
			record.ID = ""
		}
	}
	return attachRecord(ctx, w, name, record)
}

// attachRecord makes a record the branch's, whatever record the branch had. The caller holds the repository's lock.
func attachRecord(ctx context.Context, w *workspace.Workspace, name string, record state.Branch) error {
	if err := writeRecord(ctx, w, name, record); err != nil {
		return fmt.Errorf("save the record of the branch %s: %w", name, err)
	}
	return nil
}

func writeRecord(ctx context.Context, w *workspace.Workspace, name string, record state.Branch) error {
	settings, err := w.Repo.BranchConfig(ctx)
	if err != nil {
		return err
	}
	if record.ID == "" {
		record.ID = state.NewID()
	}
	record.Name = name
	parent := &record.Footing.Parent
	if len(parent.Branches) > 0 && parent.Branches[0].ID == "" {
		parent.Branches = slices.Clone(parent.Branches)
		if parent.Branches[0].ID, err = identify(ctx, w, parent.BranchName()); err != nil {
			return err
		}
	}
	if err := w.State.SaveBranch(record); err != nil {
		return err
	}
	// The record has taken in any parent that was named in git's configuration. Left there, it would win again.
	if named := settings[name].Get(state.ParentKey); named != "" && named != parent.BranchName() && !parent.IsZero() {
		if err := w.Repo.UnsetBranchConfig(ctx, name, state.ParentKey); err != nil {
			return err
		}
	}
	if settings[name].Get(state.BranchIDKey) == record.ID {
		return nil
	}
	return w.Repo.SetBranchConfig(ctx, name, git.Settings{{Key: state.BranchIDKey, Value: record.ID}})
}

// identify returns the id of a local branch's record, and makes an empty record if there is none. So a child can
// follow its parent through a rename. It returns "" if there is no such branch.
func identify(ctx context.Context, w *workspace.Workspace, name string) (string, error) {
	if tip, err := w.Repo.ResolveCommit(ctx, git.Heads+name); tip == "" || err != nil {
		return "", err
	}
	settings, err := w.Repo.BranchConfig(ctx)
	if err != nil {
		return "", err
	}
	if id := settings[name].Get(state.BranchIDKey); id != "" && !usedByAnother(settings, id, name) {
		return id, nil
	}
	record := state.Branch{ID: state.NewID()}
	return record.ID, writeRecord(ctx, w, name, record)
}

// usedByAnother reports whether another branch has this id too, as after git branch --copy.
func usedByAnother(settings map[string]git.Settings, id, name string) bool {
	for other, its := range settings {
		if other != name && its.Get(state.BranchIDKey) == id {
			return true
		}
	}
	return false
}

// forgetBranches deletes the settings and the records of some branches that have been deleted. What it fails to
// delete does no harm, and the next cleanup deletes such a record.
func (tx *Tx) forgetBranches(ctx context.Context, removals []*journal.RemoveIntent) {
	settings, _ := tx.w.Repo.BranchConfig(ctx)
	var names []string
	for _, removal := range removals {
		if len(settings[removal.Branch]) > 0 {
			names = append(names, removal.Branch)
		}
	}
	_ = tx.w.Repo.DropBranchConfigs(ctx, names)
	for _, removal := range removals {
		name := removal.Branch
		id := settings[name].Get(state.BranchIDKey)
		if isOwner := removal.Record != nil && removal.Record.ID == id; id != "" && (isOwner || !usedByAnother(settings, id, name)) {
			_ = tx.w.State.DropBranch(id)
		}
	}
}

// ForgetDeletedBranches drops the records of the branches that someone else has deleted.
func (tx *Tx) ForgetDeletedBranches(ctx context.Context) error {
	branches, err := trunk.List(ctx, tx.w)
	if err != nil {
		return fmt.Errorf("list the branches: %w", err)
	}
	orphans, err := branches.OrphanedRecords()
	for _, id := range orphans {
		err = errors.Join(err, tx.w.State.DropBranch(id))
	}
	return err
}
