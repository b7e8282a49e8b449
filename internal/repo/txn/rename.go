package txn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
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
	// Save any pending changes now, because finishRename reads the view again.
	if err := tx.commit(ctx); err != nil {
		return Renamed{}, err
	}
	entry, err := tx.recordIntent(journal.Intent{Kind: journal.Rename, Rename: intent})
	if err != nil {
		return Renamed{}, err
	}
	defer entry.Leave()
	// Git may fail halfway. So finishRename runs in any case, and finds out from the refs how far git came.
	var gitErr error
	if branch := intent.Branch; branch.Old != branch.New {
		gitErr = tx.w.Repo.RenameBranch(ctx, branch.Old, branch.New)
		tx.w.Step("branch renamed")
	}
	if git.Killed(gitErr) {
		clearGitLocks(ctx, tx.w, entry.Began())
	}
	renamed, err := tx.finishRename(ctx, intent)
	if err == nil {
		err = tx.commit(ctx)
	}
	switch {
	case errors.Is(err, errNotRenamed):
		err = fmt.Errorf("rename the branch %s: %w", intent.Branch.Old, errors.Join(gitErr, err))
		return renamed, errors.Join(err, entry.Done())
	case err != nil:
		return renamed, fmt.Errorf("the rename stopped midway, and the next command tries to finish it: %w", err)
	}
	return renamed, entry.Done()
}

// errNotRenamed means that there is no rename to finish: the branch still has its old name, or the worktree is gone.
var errNotRenamed = errors.New("nothing was renamed")

// resumeRename finishes a rename whose command died, unless the branch still has its old name.
func (tx *Tx) resumeRename(ctx context.Context, entry *journal.Entry) (outcome string, err error) {
	clearGitLocks(ctx, tx.w, entry.Began())
	renamed, err := tx.finishRename(ctx, entry.Intent.Rename)
	if renamed.WhyFolderStays != "" {
		tx.w.Log.Warn(fmt.Sprintf("after the interrupted %s, the folder stays at %s: %s", entry.Intent, renamed.Path, renamed.WhyFolderStays))
	}
	if errors.Is(err, errNotRenamed) {
		return "it was taken back, so nothing was renamed", nil
	}
	return "it was finished, so the name is now " + entry.Intent.Rename.Name.New, err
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
	if err := tx.recordNewName(tree, intent); err != nil {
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

// recordNewName writes the worktree's new name to its record, and adds the branch's rename to the record's list once.
func (tx *Tx) recordNewName(tree *view.Tree, intent *journal.RenameIntent) error {
	rename := state.Rename{From: intent.Branch.Old, To: intent.Branch.New, At: intent.At}
	return tx.UpdateRecord(tree, func(stored *state.Worktree) {
		stored.Name = intent.Name.New
		isListed := slices.ContainsFunc(stored.Renames, func(listed state.Rename) bool { return listed.At.Equal(rename.At) })
		if rename.From != rename.To && !isListed {
			stored.Renames = append(slices.Clone(stored.Renames), rename)
		}
	})
}

// treeWithAdmin returns the worktree that has a git directory, or nil. A rename changes the path, but not that directory.
func (tx *Tx) treeWithAdmin(admin string) *view.Tree {
	if at := slices.IndexFunc(tx.Trees, func(tree *view.Tree) bool { return tree.Admin == admin }); at >= 0 {
		return tx.Trees[at]
	}
	return nil
}
