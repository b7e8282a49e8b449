// Package rename gives a worktree, its branch and its claim another name.
//
// Start reading at Rename, which lists the steps. The refusals are in checks.go, and the package txn makes the change.
package rename

import (
	"context"
	"path/filepath"
	"time"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/guard"
)

// Request names a worktree, and the name that it gets.
type Request struct {
	Old, New string
	// Force renames a worktree that someone else has claimed. The claim stays theirs.
	Force bool
}

// Renamed is a worktree after a rename.
type Renamed struct {
	txn.Renamed
	OldName, Name, OldBranch, Branch string
	// RemoteBranch is set if the branch keeps a remote branch of another name, as in origin/login.
	RemoteBranch string
}

// Rename renames a worktree. Its folder keeps its path if a move would break something.
func Rename(ctx context.Context, w *workspace.Workspace, req Request) (*Renamed, error) {
	if err := workspace.CheckName(req.New); err != nil {
		return nil, err
	}
	if err := workspace.CheckName(w.BranchFor(req.New)); err != nil {
		return nil, err
	}
	v, err := txn.RecoverAndLoad(ctx, w)
	if err != nil {
		return nil, err
	}
	target, err := v.Find(req.Old, "path")
	if err != nil {
		return nil, err
	}
	tree := target.Tree
	if tree == nil {
		return nil, view.NotFound(req.Old)
	}
	// Searching the folder and asking the remote are too slow to do under the repository's lock. So the request is
	// checked once before those steps, and again under the lock.
	intent, err := req.plan(ctx, v, tree)
	if err != nil {
		return nil, err
	}
	whyFolderStays := ""
	if intent.Path.New != intent.Path.Old {
		whyFolderStays = whyUnmovable(ctx, v, tree)
	}
	done, err := reserveName(ctx, w, tree, intent)
	if err != nil {
		return nil, err
	}
	defer done()

	var folder txn.Renamed
	err = txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) error {
		current := tx.Current(tree)
		if current == nil {
			return view.NotFound(req.Old)
		}
		if intent, err = req.plan(ctx, tx.View, current); err != nil {
			return err
		}
		if whyFolderStays != "" {
			intent.Path.New = intent.Path.Old
		}
		for _, other := range view.Select(current.Claims, tx.BlocksCaller) {
			w.Log.Warn(intent.Name.Old + " is claimed (" + guard.Holder(other.Claim) + "); renaming it anyway")
		}
		folder, err = tx.Rename(ctx, intent)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newRenamed(intent, folder, whyFolderStays), nil
}

func newRenamed(intent *journal.RenameIntent, folder txn.Renamed, whyFolderStays string) *Renamed {
	renamed := &Renamed{Renamed: folder, OldName: intent.Name.Old, Name: intent.Name.New, OldBranch: intent.Branch.Old, Branch: intent.Branch.New}
	if whyFolderStays != "" {
		renamed.WhyFolderStays = whyFolderStays
	}
	if intent.RemoteBranch != "" && intent.RemoteBranch != intent.Branch.New {
		renamed.RemoteBranch = intent.Remote + "/" + intent.RemoteBranch
	}
	return renamed
}

// reserveName asks the remote for the claim's new name, if the worktree has a claim whose name changes.
func reserveName(ctx context.Context, w *workspace.Workspace, tree *view.Tree, intent *journal.RenameIntent) (done func(), err error) {
	if intent.Claim == "" || intent.Claim == intent.Name.New {
		return func() {}, nil
	}
	renamed := tree.Claims[0].Renamed(intent.Name.New)
	renamed.Branch = intent.Branch.New
	return claim.ReserveRenamed(ctx, w, renamed)
}

// plan checks the request, and returns what is to be done.
func (req Request) plan(ctx context.Context, v *view.View, tree *view.Tree) (*journal.RenameIntent, error) {
	branches, err := trunk.List(ctx, v.Workspace)
	if err != nil {
		return nil, err
	}
	if err := req.checkWorktree(ctx, v, branches, tree); err != nil {
		return nil, err
	}
	intent := &journal.RenameIntent{
		Admin:  tree.Admin,
		Name:   journal.OldAndNew{Old: v.NameOf(tree), New: req.New},
		Branch: journal.OldAndNew{Old: tree.Branch, New: v.Workspace.BranchFor(req.New)},
		Path:   journal.OldAndNew{Old: tree.Path, New: newPath(v.Workspace, tree, req.New)},
		Tip:    branches.Tip(tree.Branch),
		At:     time.Now().UTC(),
	}
	if len(tree.Claims) > 0 {
		intent.Claim = tree.Claims[0].ID
	}
	remote := branches.RemoteBranchOf(tree.Branch)
	if remote.Tip != "" && branches.RenamedOwnerOf(remote, tree.Branch) == "" {
		intent.Remote, intent.RemoteBranch = remote.Remote, remote.Branch
	}
	if err := checkBranchIsFree(branches, intent); err != nil {
		return nil, err
	}
	return intent, checkNameIsFree(v, tree, intent)
}

// newPath returns the usual path for a name. A worktree that activework did not create stays in its parent folder,
// and only its own folder's name changes.
func newPath(w *workspace.Workspace, tree *view.Tree, name string) string {
	usual := disk.Real(w.PathFor(name))
	if tree.CreatedByUs() {
		return usual
	}
	return filepath.Join(filepath.Dir(tree.Path), filepath.Base(usual))
}
