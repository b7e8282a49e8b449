package doctor

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/inspect"
)

func (d *diagnosis) checkHusks(ctx context.Context) error {
	vacant, err := d.VacantHusks(ctx)
	if err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(d.Ledger.Husks)) {
		_, kept := inspect.CheckHuskForReuse(ctx, d.View, path)
		switch {
		case problem.Is(kept, problem.NestedRepo):
			d.note(Husk, "%s is left from a removed worktree, and stays: %v", path, kept).hint(problem.From(kept).Hints...)
		case slices.Contains(vacant, path):
			d.problem(Husk, "%s is left from a removed worktree, and nobody is in it any more", path).fixedBy(anyTransaction)
		default:
			d.note(Husk, "%s is left from a removed worktree, and goes once no process is in it", path)
		}
	}
	return nil
}

func (d *diagnosis) checkWorktrees(ctx context.Context) error {
	branches, err := trunk.List(ctx, d.Workspace)
	if err != nil {
		return err
	}
	if _, err := branches.Start(ctx); problem.Is(err, problem.NoTrunk) {
		d.problem(NoTrunk, "%v", err)
	}
	for _, tree := range d.Trees {
		link, _ := tree.Link()
		switch name := d.NameOf(tree); {
		case d.UnfinishedAt(tree.Path) != nil:
		case link != git.Linked:
			d.explainUnlinked(ctx, tree)
		case tree.CreatedByUs() && branches.Tip(tree.Branch) != "" && !disk.Exists(filepath.Join(tree.Admin, "index")):
			d.problem(Interrupted, "Worktree %s has no index: its checkout never finished", name).fixedBy(finishCheckout(tree))
		case d.hasUnreadableIndex(ctx, tree):
			index := filepath.Join(tree.Admin, "index")
			d.problem(Unverified, "Worktree %s has an index that git cannot read; a new one loses only what was staged", name).hint(
				problem.Shell("set it aside", "mv", index, index+".damaged"),
				problem.Shell("then rebuild it", "git", "-C", tree.Path, "reset", "--quiet"))
		case tree.Branch != "" && branches.Tip(tree.Branch) == "" && len(branches.Refs) > 0:
			d.problem(BranchMissing, "Worktree %s is on the branch %s, which has no commit: it was deleted, or is an orphan", name, tree.Branch).
				hint(problem.Shell("find its last commit", "tail", filepath.Join(tree.Admin, "logs", "HEAD")))
		case tree.HasForeignLock():
			d.note(Locked, "Worktree %s has a git lock that is not ours, so it is never removed", name).
				hint(problem.Shell("if the lock is yours", "git", "worktree", "unlock", tree.Path))
		}
	}
	return nil
}

func (d *diagnosis) hasUnreadableIndex(ctx context.Context, tree *view.Tree) bool {
	_, err := d.Workspace.Repo.InGitDir(tree.Admin).Index(ctx, "HEAD")
	return err != nil && disk.Exists(filepath.Join(tree.Admin, "index"))
}

// finishCheckout fills the index from HEAD, and writes the files that are not there.
func finishCheckout(tree *view.Tree) fix {
	return func(ctx context.Context, tx *txn.Tx) error {
		g := tx.Workspace.Repo.Pinned(tree.Admin, tree.Path)
		if err := g.ReadTree(ctx, "HEAD"); err != nil {
			return err
		}
		return g.CheckoutIndex(ctx)
	}
}

// explainUnlinked reports a worktree whose folder and registration do not point at each other.
func (d *diagnosis) explainUnlinked(ctx context.Context, tree *view.Tree) {
	name := d.NameOf(tree)
	link, why := tree.Link()
	switch now := d.FindMovedFolder(tree); {
	case now == tree.Path:
		d.problem(Moved, "Worktree %s points to where the repository was before it moved", name).fixedBy(relink(tree, now))
	case now != "":
		d.problem(Moved, "Worktree %s is registered at %s, but is now at %s", name, tree.Path, now).fixedBy(relink(tree, now))
	case d.FolderIsGone(tree):
		d.explainMissing(tree)
	case link == git.Broken && d.lostOnlyItsGitFile(ctx, tree):
		d.problem(Broken, "Worktree %s has lost its .git file", name).fixedBy(relink(tree, tree.Path))
	default:
		d.problem(Broken, "Worktree %s is registered at %s, but %s", name, tree.Path, why).hint(
			problem.Shell("move that away", "mv", tree.Path, tree.Path+".other"),
			problem.RunOn("then unregister it", "release-and-cleanup", name))
	}
}

// explainMissing offers to rebuild a worktree whose folder is gone. If the worktree has no claim and
// no checkpoint, --fix unregisters it.
func (d *diagnosis) explainMissing(tree *view.Tree) {
	name := d.NameOf(tree)
	finding := d.problem(Missing, "Worktree %s is registered at %s, but the folder is gone", name, tree.Path)
	rebuild := problem.RunOn("rebuild it", "restore", name)
	giveUp := problem.RunOn("if it is gone for good", "release-and-cleanup", name)
	if saved := d.Workspace.Checkpoints.SeriesOf(tree.Worktree).Current(); saved != nil {
		rebuild.Label += " from its checkpoint of " + text.Age(saved.At) + " ago"
		finding.hint(rebuild, giveUp)
		return
	}
	finding.hint(giveUp, rebuild)
	if len(tree.Claims) == 0 && d.Managed(tree) && !tree.HasForeignLock() && !disk.Exists(tree.Path) {
		finding.fixedBy(unregister(tree))
	}
}

// lostOnlyItsGitFile reports whether a folder without a ".git" is still the worktree. It is if most of
// the files in the worktree's index are there.
func (d *diagnosis) lostOnlyItsGitFile(ctx context.Context, tree *view.Tree) bool {
	if disk.Exists(filepath.Join(tree.Path, ".git")) || disk.Real(tree.Path) != tree.Path {
		return false
	}
	index, err := d.Workspace.Repo.InGitDir(tree.Admin).Index(ctx)
	if err != nil {
		return false
	}
	present := view.Select(index, func(entry git.IndexEntry) bool {
		return entry.SkipWorktree || disk.Exists(filepath.Join(tree.Path, entry.Path))
	})
	return 2*len(present) > len(index)
}

func relink(tree *view.Tree, path string) fix {
	return func(ctx context.Context, tx *txn.Tx) error { return tx.Relink(ctx, tree, path) }
}

// unregister removes a missing worktree as cleanup would, but leaves its branch.
func unregister(tree *view.Tree) fix {
	return func(ctx context.Context, tx *txn.Tx) error {
		branches, err := trunk.List(ctx, tx.Workspace)
		if err != nil {
			return err
		}
		removal := &inspect.Removal{
			Target: inspect.OfTree(tx.View, tree),
			Policy: inspect.Policy{Lift: guard.Overrides{Work: true}, ForBranch: inspect.NeverDelete, Cause: "doctor --fix"},
		}
		inspect.Gather(ctx, tx.View, branches, []*inspect.Removal{removal}, false)
		if !removal.Missing {
			return guard.ErrChanged
		}
		ruling := removal.Check(tx.View, "")
		if ruling.Permit == nil {
			return guard.Refusal(ruling.Keep)
		}
		outcome, err := tx.RemoveOne(ctx, ruling.Permit)
		txn.Announce(tx.Workspace, outcome)
		return err
	}
}

// checkFolders finds folders that git no longer knows as worktrees, and registrations that name no folder.
func (d *diagnosis) checkFolders(context.Context) error {
	repo := d.Workspace.Repo
	for _, dir := range d.Workspace.WorktreeDirs() {
		if err := d.checkFoldersIn(disk.Real(dir)); err != nil {
			return err
		}
	}
	ids, err := disk.List(repo.Registry())
	if err != nil || len(d.Intents) > 0 {
		return err
	}
	for _, id := range ids {
		admin := filepath.Join(repo.Registry(), id)
		if !disk.Exists(filepath.Join(admin, "gitdir")) {
			d.problem(Registry, "%s does not say where its worktree is", admin).
				hint(problem.Shell("if you know where", "git", "worktree", "repair", "PATH"))
		}
	}
	return nil
}

func (d *diagnosis) checkFoldersIn(dir string) error {
	repo := d.Workspace.Repo
	names, err := disk.List(dir)
	if err != nil {
		return fmt.Errorf("list the worktree folders: %w", err)
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		admin, err := git.ReadGitFile(path)
		if err != nil || d.TreeAt(path) != nil || view.IsTemporary(name) {
			continue
		}
		if _, known := d.Ledger.Husks[path]; !known && len(d.Intents) == 0 && d.Workspace.Rescues.OwnsHusk(path) {
			d.problem(Husk, "%s is left from a removed worktree, and is not on record", path).fixedBy(func(_ context.Context, tx *txn.Tx) error {
				tx.RememberHusk(path, state.Husk{Name: name})
				return nil
			})
		}
		// If the repository was moved, the .git file points into a registry that no longer exists.
		ours := disk.Within(repo.Registry(), admin) || d.Workspace.CouldBeWorktree(name) && filepath.Base(filepath.Dir(admin)) == "worktrees"
		wasMovedHere := func(tree *view.Tree) bool { return d.FindMovedFolder(tree) == path }
		if ours && !disk.Exists(admin) && !slices.ContainsFunc(d.Trees, wasMovedHere) {
			d.problem(Unregistered, "%s was a worktree, but git no longer knows it: save what you need from it, and delete it", path)
		}
	}
	return nil
}
