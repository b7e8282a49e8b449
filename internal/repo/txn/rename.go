package txn

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/rescue"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
)

// Renamed is what a rename did with the folder.
type Renamed struct {
	// Path is where the worktree is now.
	Path string
	// WhyFolderStays is set if the folder was to move, and has kept its path.
	WhyFolderStays string
}

// Rename renames a worktree's branch, folder and claim. Renaming the branch is the point of no return.
func (tx *Tx) Rename(ctx context.Context, intent *journal.RenameIntent) (Renamed, error) {
	if err := tx.commit(ctx); err != nil { // The view is read again below.
		return Renamed{}, err
	}
	entry, err := tx.recordIntent(journal.Intent{Kind: journal.Rename, Rename: intent})
	if err != nil {
		return Renamed{}, err
	}
	defer entry.Leave()
	var failure error
	if branch := intent.Branch; branch.Old != branch.New {
		failure = tx.w.Repo.RenameBranch(ctx, branch.Old, branch.New)
		tx.w.Step("branch renamed")
	}
	if git.Killed(failure) {
		clearGitLocks(ctx, tx.w, entry.Began())
	}
	renamed, err := tx.finishRename(ctx, intent)
	if err == nil {
		err = tx.commit(ctx)
	}
	switch {
	case errors.Is(err, errNotRenamed):
		return renamed, errors.Join(fmt.Errorf("rename the branch %s: %w", intent.Branch.Old, errors.Join(failure, err)), entry.Done())
	case err != nil:
		return renamed, fmt.Errorf("the rename stopped midway, and the next command tries to finish it: %w", err)
	}
	return renamed, entry.Done()
}

var errNotRenamed = errors.New("nothing was renamed")

// resumeRename finishes a rename whose command died, unless the branch still has its old name.
func (tx *Tx) resumeRename(ctx context.Context, entry *journal.Entry) error {
	clearGitLocks(ctx, tx.w, entry.Began())
	renamed, err := tx.finishRename(ctx, entry.Intent.Rename)
	if renamed.WhyFolderStays != "" {
		tx.w.Log.Warn(fmt.Sprintf("after the interrupted %s, the folder stays at %s: %s", entry.Intent, renamed.Path, renamed.WhyFolderStays))
	}
	if errors.Is(err, errNotRenamed) {
		return nil
	}
	return err
}

// finishRename does all that follows git's rename of the branch. Each step can be repeated.
func (tx *Tx) finishRename(ctx context.Context, intent *journal.RenameIntent) (renamed Renamed, err error) {
	if tx.treeWithAdmin(intent.Admin) == nil {
		return renamed, errNotRenamed
	}
	if err := tx.finishBranchRename(ctx, intent); err != nil {
		return renamed, err
	}
	tx.w.Step("branch recorded")
	if renamed, err = tx.moveFolder(ctx, intent); err != nil {
		return renamed, err
	}
	if err := tx.reload(ctx); err != nil {
		return renamed, err
	}
	tree := tx.treeWithAdmin(intent.Admin)
	if tree == nil {
		return renamed, view.NotFound(intent.Name.New)
	}
	err = tx.UpdateRecord(tree, func(stored *state.Worktree) {
		stored.Name = intent.Name.New
		rename := state.Rename{From: intent.Branch.Old, To: intent.Branch.New, At: intent.At}
		isNoted := slices.ContainsFunc(stored.Renames, func(noted state.Rename) bool { return noted.At.Equal(rename.At) })
		if rename.From != rename.To && !isNoted {
			stored.Renames = append(slices.Clone(stored.Renames), rename)
		}
	})
	if err != nil {
		return renamed, fmt.Errorf("record the new name: %w", err)
	}
	tx.w.Step("name recorded")
	for _, claim := range tree.Claims {
		if claim.ID == intent.Claim {
			claim.Claim = claim.Renamed(intent.Name.New)
		}
		claim.Claim = claim.Located()
		tx.RewriteClaim(claim)
	}
	return renamed, nil
}

func (tx *Tx) treeWithAdmin(admin string) *view.Tree {
	if at := slices.IndexFunc(tx.Trees, func(tree *view.Tree) bool { return tree.Admin == admin }); at >= 0 {
		return tx.Trees[at]
	}
	return nil
}

// finishBranchRename makes up for whatever a killed git has left out, and points other settings at the new name.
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
		return err
	}
	oldExists := refs[git.Heads+branch.Old].OID != ""
	hasOldName := oldExists && head.Branch != branch.New
	present := branch.New
	if hasOldName {
		present = branch.Old
	}
	if err := repo.PutBackRenamedLog(present); err != nil {
		return fmt.Errorf("put the reflog of %s back: %w", present, err)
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

func (tx *Tx) renameInSettings(ctx context.Context, branch journal.Change) error {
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
	for child, its := range settings {
		if its.Get(state.ParentKey) != branch.Old {
			continue
		}
		if err := repo.SetBranchConfig(ctx, child, git.Settings{{Key: state.ParentKey, Value: branch.New}}); err != nil {
			return err
		}
	}
	return nil
}

// keepRemoteBranch records which remote branch is the branch's own, now that their names differ.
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
	if ref := git.Remotes + intent.Remote + "/" + intent.RemoteBranch; record.Seen.Ref != ref {
		record.Seen = state.Seen{Ref: ref, LocalTip: record.Seen.LocalTip}
	}
	return saveBranch(ctx, tx.w, name, record)
}

// moveFolder moves the folder if nobody is in it, and links it to its registration again.
func (tx *Tx) moveFolder(ctx context.Context, intent *journal.RenameIntent) (Renamed, error) {
	path := intent.Path
	if path.Old == path.New {
		return Renamed{Path: path.Old}, nil
	}
	if admin, err := git.ReadGitFile(path.New); err != nil || disk.Real(admin) != intent.Admin {
		if err := tx.renameVacantFolder(ctx, intent); err != nil {
			return Renamed{Path: path.Old, WhyFolderStays: err.Error()}, nil //nolint:nilerr // The rest is renamed all the same.
		}
		tx.w.Step("folder moved")
	}
	if err := tx.w.Repo.Relink(ctx, intent.Admin, intent.Admin, path.New); err != nil {
		return Renamed{}, fmt.Errorf("tell git of %s: %w", path.New, err)
	}
	tx.w.Step("relinked")
	from, to := rescue.Place{Path: path.Old, Admin: intent.Admin}, rescue.Place{Path: path.New, Admin: intent.Admin}
	if err := rescue.RepointModules(ctx, tx.w.Repo, from, to); err != nil {
		return Renamed{}, fmt.Errorf("tell the submodules of %s: %w", path.New, err)
	}
	return Renamed{Path: path.New}, nil
}

func (tx *Tx) renameVacantFolder(ctx context.Context, intent *journal.RenameIntent) error {
	path := intent.Path
	users, err := occupancy.Scan(ctx, []string{path.Old})
	if err != nil {
		return err
	}
	for _, user := range users[path.Old] {
		if user.Caller {
			return errors.New("you are in it")
		}
	}
	if inside := users[path.Old]; len(inside) > 0 {
		return fmt.Errorf("the process %d is in it (%s)", inside[0].PID, inside[0].Command)
	}
	if err := errors.Join(tx.exclude(ctx, intent.Name.New, path.New), disk.MkdirAll(filepath.Dir(path.New), 0o777)); err != nil {
		return err
	}
	return os.Rename(path.Old, path.New)
}
