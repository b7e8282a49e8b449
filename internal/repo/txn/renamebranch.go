package txn

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
)

// finishBranchRename does the steps of git's rename that are missing if git was killed. It then updates the branch's
// children and its upstream. It returns errNotRenamed if the branch still has its old name.
func (tx *Tx) finishBranchRename(ctx context.Context, intent *journal.RenameIntent) error {
	repo, branch := tx.w.Repo, intent.Branch
	if branch.Old == branch.New {
		return nil
	}
	refs, err := repo.Refs(ctx, git.Heads)
	if err != nil {
		return fmt.Errorf("list the branches: %w", err)
	}
	head := git.Worktree{Admin: intent.Admin}
	if err := repo.ReadHead(ctx, &head); err != nil {
		return fmt.Errorf("read the worktree's HEAD: %w", err)
	}
	oldExists := refs[git.Heads+branch.Old].OID != ""
	hasOldName := oldExists && head.Branch != branch.New
	currentName := branch.New
	if hasOldName {
		currentName = branch.Old
	}
	if err := repo.RecoverReflog(currentName); err != nil {
		return fmt.Errorf("put the reflog of %s back: %w", currentName, err)
	}
	if hasOldName {
		return errNotRenamed
	}
	const reason = "activework: rename"
	if refs[git.Heads+branch.New].OID == "" { // Git deletes the old branch before it makes the new one.
		if err := repo.UpdateRefs(ctx, reason, git.RefUpdate{Name: git.Heads + branch.New, New: intent.Tip}); err != nil {
			return fmt.Errorf("make the branch %s: %w", branch.New, err)
		}
	}
	if head.Branch == branch.Old {
		if err := repo.InGitDir(intent.Admin).PointHead(ctx, branch.New, "", reason); err != nil {
			return fmt.Errorf("switch to the branch %s: %w", branch.New, err)
		}
	}
	if !oldExists {
		if err := tx.renameInSettings(ctx, branch); err != nil {
			return fmt.Errorf("rename %s in git's settings: %w", branch.Old, err)
		}
	}
	return tx.keepRemoteBranch(ctx, intent)
}

// renameInSettings moves any settings that are still under the old name, and gives each child its parent's new name.
func (tx *Tx) renameInSettings(ctx context.Context, branch journal.OldAndNew) error {
	repo := tx.w.Repo
	settings, err := repo.BranchConfig(ctx)
	if err != nil {
		return err
	}
	if len(settings[branch.Old]) > 0 {
		if err := repo.RenameBranchConfig(ctx, branch.Old, branch.New); err != nil {
			return err
		}
	}
	for child, childSettings := range settings {
		if childSettings.Get(state.ParentKey) != branch.Old {
			continue
		}
		if err := repo.SetBranchConfig(ctx, child, git.Settings{{Key: state.ParentKey, Value: branch.New}}); err != nil {
			return err
		}
	}
	return nil
}

// keepRemoteBranch ties the renamed branch to the remote branch and the pull request that it had under its old name.
func (tx *Tx) keepRemoteBranch(ctx context.Context, intent *journal.RenameIntent) error {
	if intent.RemoteBranch == "" {
		return nil
	}
	name := intent.Branch.New
	upstream := git.Settings{{Key: "remote", Value: intent.Remote}, {Key: "merge", Value: git.Heads + intent.RemoteBranch}}
	if err := tx.w.Repo.SetBranchConfig(ctx, name, upstream); err != nil {
		return fmt.Errorf("set the upstream of %s: %w", name, err)
	}
	branches, err := trunk.List(ctx, tx.w)
	if err != nil {
		return err
	}
	if err := branches.CheckRecord(name); err != nil {
		return err
	}
	if pull := branches.Pulls().Pulls[intent.Branch.Old]; pull.Number != 0 {
		branches.KnowPull(intent.Branch.Old, forge.Pull{})
		if err := branches.NotePull(name, pull); err != nil {
			return fmt.Errorf("note the pull request of %s: %w", name, err)
		}
	}
	record := branches.Record(name)
	ref := git.Remotes + intent.Remote + "/" + intent.RemoteBranch
	if record.Seen.Ref != ref {
		record.Seen = state.Seen{Ref: ref, LocalTip: record.Seen.LocalTip}
	}
	return saveBranch(ctx, tx.w, name, record)
}
