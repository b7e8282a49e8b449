// Package diff compares all of a worktree's work, committed or not, with its parent or with a checkpoint.
//
// Start reading at Open. Both sides become trees in a temporary folder of objects, so that git itself can show the
// difference, and no uncommitted byte enters the repository.
package diff

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Request limits a comparison.
type Request struct {
	// Since is a checkpoint's id, the last characters of an id, or an age. The default is to compare with the parent.
	Since string
	// Paths are git's pathspecs. They are relative to the caller's folder if that is in the worktree, and otherwise to
	// the worktree's root.
	Paths []string
}

// Diff is a comparison that is ready to be shown. It must be closed.
type Diff struct {
	// Name is the worktree or branch. Base is its parent's name, or the checkpoint's id.
	Name, Base string

	view *view.View
	// tree is nil for a branch that has no worktree.
	tree       *view.Tree
	quarantine *git.Quarantine
	git        git.Git
	comparison git.Comparison
}

// Open prepares the comparison for a worktree, or for a branch that has none. It changes nothing.
func Open(ctx context.Context, v *view.View, branches *trunk.Branches, target view.Target, req Request) (*Diff, error) {
	quarantine, err := v.Workspace.Repo.Quarantined()
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder for the comparison: %w", err)
	}
	d := &Diff{Name: target.Name, view: v, tree: target.Tree, quarantine: quarantine, git: quarantine.Git}
	d.comparison.Paths = req.Paths
	if err := d.findSides(ctx, branches, v.BranchOf(target, branches), req.Since); err != nil {
		d.Close()
		return nil, err
	}
	if d.tree != nil && d.tree == v.CheckoutContaining(v.Workspace.Dir) {
		d.git = d.git.In(v.Workspace.Dir)
	}
	if err := d.checkPaths(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// checkPaths refuses a path that matches no file, since a mistyped path would look like a path without changes.
func (d *Diff) checkPaths(ctx context.Context) error {
	unmatched, err := d.git.Unmatched(ctx, d.comparison)
	if err != nil {
		return fmt.Errorf("look for the paths in %s: %w", d.Name, err)
	}
	if len(unmatched) > 0 {
		return problem.New(problem.Failed, problem.NotFound, "no file in %s matches %q (ignored files are not compared)", d.Name, unmatched[0])
	}
	return nil
}

// Close deletes the temporary objects.
func (d *Diff) Close() { d.quarantine.Close() }

// Files lists the files that differ.
func (d *Diff) Files(ctx context.Context) ([]git.LineCount, error) {
	return d.git.CountLines(ctx, d.comparison)
}

// Show has git print the patch, or only its statistics.
func (d *Diff) Show(onlyStat bool, terminal git.Terminal) error {
	return d.git.ShowDiff(d.comparison, onlyStat, terminal)
}

// findSides sets the two sides of the comparison. The new side is the worktree's files, or else the branch's tip.
func (d *Diff) findSides(ctx context.Context, branches *trunk.Branches, branch, since string) (err error) {
	head := branches.Tip(branch)
	d.comparison.To = head
	if d.tree != nil {
		if head, err = d.readWorktree(ctx); err != nil {
			return err
		}
	}
	if since != "" {
		return d.readCheckpoint(ctx, since)
	}
	return d.findFork(ctx, lineage.New(d.view, branches), branch, head)
}

// readWorktree sets the new side to the files on disk, and returns the commit at HEAD.
func (d *Diff) readWorktree(ctx context.Context) (head string, err error) {
	if err := d.view.CheckUsable(d.tree); err != nil {
		return "", err
	}
	d.git = d.quarantine.Pinned(d.tree.Admin, d.tree.Path)
	if head, err = d.git.ResolveCommit(ctx, "HEAD"); err != nil {
		return "", err
	}
	if head == "" {
		return "", problem.New(problem.Failed, problem.NoCommits, "%s has no commits yet: make one first", d.Name)
	}
	changed, err := d.view.Uncommitted(ctx, d.tree)
	if err != nil {
		return "", err
	}
	isRepository := func(path string) bool { return strings.HasSuffix(path, "/") }
	if repositories := view.Select(changed, isRepository); len(repositories) > 0 {
		d.view.Workspace.Log.Warn("these are repositories of their own, and are not shown: " + text.FirstFew(repositories))
	}
	files := slices.DeleteFunc(changed, isRepository)
	index := filepath.Join(d.quarantine.Dir(), "now-index")
	d.comparison.To, err = d.git.TreeWithFiles(ctx, head, files, index)
	if err != nil {
		return "", fmt.Errorf("read the uncommitted work in %s: %w", d.Name, err)
	}
	return head, nil
}

// findFork sets the old side to the commit at which the branch's own work starts. For a detached HEAD, branch is "".
func (d *Diff) findFork(ctx context.Context, family *lineage.Family, branch, head string) error {
	base, err := family.BaseOf(ctx, branch)
	if err != nil {
		return fmt.Errorf("find the parent of %s: %w", d.Name, err)
	}
	d.Base = base.Name
	repo := d.view.Workspace.Repo
	forks, err := repo.MergeBases(ctx, base.Commit, head)
	if err != nil {
		return fmt.Errorf("find where %s left %s: %w", d.Name, base.Name, err)
	}
	if len(forks) == 0 {
		return trunk.NoSharedHistory(d.Name, base.Name)
	}
	d.comparison.From = forks[0]
	if branch == "" {
		d.view.Workspace.Log.Info(fmt.Sprintf("%s is on a detached HEAD, so it has no parent and is compared with %s", d.Name, base.Name))
		return nil
	}
	// If the parent was amended or squashed, the merge base is too early: the parent's old commits would show as the
	// branch's work. The branch's own fork point is later, and leaves them out.
	work, err := family.WorkOf(ctx, branch, head)
	if err != nil || work.Fork == "" {
		return err
	}
	isLater, err := repo.IsAncestor(ctx, forks[0], work.Fork)
	if err != nil {
		return fmt.Errorf("compare the fork points of %s: %w", d.Name, err)
	}
	if isLater {
		d.comparison.From = work.Fork
	}
	return nil
}
