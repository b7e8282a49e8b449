// Package rename gives a worktree, its branch and its claim another name.
//
// Start reading at Rename, which makes the checks. The package txn has the change itself.
package rename

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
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
	OldName, Name, Branch string
	// RemoteBranch is the remote's branch that it keeps, as in origin/login, or "".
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
	// The checks run twice, because the search of the folder and the remote are too slow for the lock.
	intent, err := req.plan(ctx, v, tree)
	if err != nil {
		return nil, err
	}
	unmovable := ""
	if intent.Path.New != intent.Path.Old {
		unmovable = whyUnmovable(ctx, v, tree)
	}
	done, err := reserveName(ctx, w, tree, intent)
	if err != nil {
		return nil, err
	}
	defer done()

	var moved txn.Renamed
	err = txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) error {
		current := tx.Current(tree)
		if current == nil {
			return view.NotFound(req.Old)
		}
		if intent, err = req.plan(ctx, tx.View, current); err != nil {
			return err
		}
		if unmovable != "" {
			intent.Path.New = intent.Path.Old
		}
		for _, other := range view.Select(current.Claims, tx.BlocksCaller) {
			w.Log.Warn(intent.Name.Old + " is claimed (" + guard.Holder(other.Claim) + "); renaming it anyway")
		}
		moved, err = tx.Rename(ctx, intent)
		return err
	})
	if err != nil {
		return nil, err
	}
	return describe(intent, moved, unmovable), nil
}

func describe(intent *journal.RenameIntent, moved txn.Renamed, unmovable string) *Renamed {
	renamed := &Renamed{Renamed: moved, OldName: intent.Name.Old, Name: intent.Name.New, Branch: intent.Branch.New}
	if unmovable != "" {
		renamed.WhyFolderStays = unmovable
	}
	if intent.RemoteBranch != "" && intent.RemoteBranch != intent.Branch.New {
		renamed.RemoteBranch = intent.Remote + "/" + intent.RemoteBranch
	}
	return renamed
}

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
		Name:   journal.Change{Old: v.NameOf(tree), New: req.New},
		Branch: journal.Change{Old: tree.Branch, New: v.Workspace.BranchFor(req.New)},
		Path:   journal.Change{Old: tree.Path, New: newPath(v.Workspace, tree, req.New)},
		Tip:    branches.Tip(tree.Branch),
		At:     time.Now().UTC(),
	}
	if len(tree.Claims) > 0 {
		intent.Claim = tree.Claims[0].ID
	}
	if remote := branches.RemoteBranchOf(tree.Branch); remote.Tip != "" {
		intent.Remote, intent.RemoteBranch = remote.Remote, remote.Branch
	}
	if err := checkBranchIsFree(branches, intent); err != nil {
		return nil, err
	}
	return intent, checkNameIsFree(v, tree, intent)
}

// newPath returns the usual path for a name. A worktree that was made by other means stays where its maker put it,
// and only gets another folder name.
func newPath(w *workspace.Workspace, tree *view.Tree, name string) string {
	usual := disk.Real(w.PathFor(name))
	if tree.CreatedByUs() {
		return usual
	}
	return filepath.Join(filepath.Dir(tree.Path), filepath.Base(usual))
}

// checkWorktree refuses a worktree that cannot have another name, or that the caller may not change.
func (req Request) checkWorktree(ctx context.Context, v *view.View, branches *trunk.Branches, tree *view.Tree) error {
	name := v.NameOf(tree)
	if entry := v.UnfinishedAt(tree.Path); entry != nil {
		return entry.UnfinishedError()
	}
	if err := v.CheckUsable(tree); err != nil {
		return err
	}
	paused, err := v.Workspace.Repo.PausedOperation(ctx, tree.Admin)
	if err != nil {
		return err
	}
	others := view.Select(tree.Claims, v.BlocksCaller)
	switch {
	case tree.Main:
		return problem.New(problem.Refused, problem.Locked, "The main checkout is never renamed")
	case paused != "":
		return problem.New(problem.Refused, problem.InProgress, "%s cannot be renamed during its %s: finish or abort that first", name, paused)
	case branches.Tip(tree.Branch) == "":
		return problem.New(problem.Failed, problem.NotFound, "%s has no branch to rename: switch to one, or commit", name)
	case branches.Protected(tree.Branch):
		return problem.New(problem.Refused, problem.Locked, "The branch %s is protected, so it is never renamed", tree.Branch)
	case tree.Record().Task != "":
		return problem.New(problem.Refused, problem.Locked, "%s is named after its task, so it keeps its name", name)
	case branches.Record(tree.Branch).Review.Number != 0:
		return problem.New(problem.Refused, problem.Locked, "%s is named after the pull request that it shows, so it keeps its name", name)
	case len(others) > 0 && !req.Force:
		return problem.New(problem.Refused, problem.Claimed, "%s is claimed by %s, not by %s", name, v.WhoHolds(others[0]), v.Workspace.Owner).
			Detail("owner", guard.Holder(others[0].Claim)).
			Hint(problem.RunOn("rename it anyway", "rename", name, req.New, "--force"))
	}
	if err := tree.RecordErr(); err != nil {
		return problem.From(err).Hint(problem.Run("repair it", "doctor", "--fix"))
	}
	return branches.CheckRecord(tree.Branch)
}

func checkBranchIsFree(branches *trunk.Branches, intent *journal.RenameIntent) error {
	branch := intent.Branch
	if branch.New == branch.Old {
		return nil
	}
	if branches.Tip(branch.New) != "" {
		return problem.New(problem.Refused, problem.Exists, "The branch %s already exists: use another name", branch.New)
	}
	if other := branches.InTheWayOf(branch.New); other != "" && other != branch.Old {
		return problem.New(problem.Refused, problem.Exists, "Git cannot have a branch %s beside the branch %s: use another name", branch.New, other)
	}
	if branches.Protected(branch.New) {
		return problem.New(problem.Refused, problem.Locked, "%s is the name of a protected branch: use another name", branch.New)
	}
	// A branch with no remote branch of its own would be taken for a version of that one.
	if ref, remote := branches.OnRemote(branch.New); ref != "" && intent.RemoteBranch == "" {
		return problem.New(problem.Refused, problem.Exists, "The branch %s already exists on %s: use another name", branch.New, remote)
	}
	return nil
}

func checkNameIsFree(v *view.View, tree *view.Tree, intent *journal.RenameIntent) error {
	name := intent.Name.New
	if slices.ContainsFunc(v.TreesNamed(name), func(other *view.Tree) bool { return other != tree }) {
		return problem.New(problem.Refused, problem.Exists, "A worktree named %s already exists: use another name", name)
	}
	// Only what the name brings can be in conflict: the name itself, and the plan that it implies.
	wanted := claimfile.Claim{ID: name}
	if len(tree.Claims) > 0 {
		if own := tree.Claims[0]; own.Renamed(name).Plan != own.Plan {
			wanted.Plan = own.Renamed(name).Plan
		}
	}
	for _, other := range v.EveryonesClaims() {
		if what := wanted.Conflict(other.Claim); what != "" && other.Tree != tree {
			return problem.New(problem.Refused, problem.Claimed, "%s is already claimed by %s", what, v.WhoHolds(other)).
				Detail("owner", guard.Holder(other.Claim))
		}
	}
	if intent.Path.New == tree.Path {
		return nil
	}
	return v.CheckRoom(intent.Path.New)
}
