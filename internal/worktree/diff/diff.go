// Package diff compares all of a worktree's work, committed or not, with its parent or with a checkpoint.
//
// Start reading at Open. Both sides become trees in a temporary folder of objects, so that git itself can show the
// difference, and no uncommitted byte enters the repository.
package diff

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// Request limits a comparison.
type Request struct {
	// Since is a checkpoint's id, the end of one, or an age. The default is to compare with the parent.
	Since string
	// Paths are git's pathspecs. They count from the caller's folder if that is in the worktree, and else from its top.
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
	return d, nil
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

// readWorktree makes the files on disk the new side, and returns the commit at HEAD.
func (d *Diff) readWorktree(ctx context.Context) (head string, err error) {
	if err := d.view.CheckUsable(d.tree); err != nil {
		return "", err
	}
	d.git = d.quarantine.Pinned(d.tree.Admin, d.tree.Path)
	if head, err = d.git.ResolveCommit(ctx, "HEAD"); err != nil {
		return "", err
	}
	if head == "" {
		return "", problem.New(problem.Failed, problem.NoCommits, "%s has no commit to compare with: make one first", d.Name)
	}
	changed, err := d.view.Uncommitted(ctx, d.tree)
	if err != nil {
		return "", err
	}
	isRepository := func(path string) bool { return strings.HasSuffix(path, "/") }
	if repositories := view.Select(changed, isRepository); len(repositories) > 0 {
		d.view.Workspace.Log.Warn("these are repositories of their own, and are not shown: " + text.FirstFew(repositories))
	}
	d.comparison.To, err = d.git.TreeWithFiles(ctx, head, slices.DeleteFunc(changed, isRepository), filepath.Join(d.quarantine.Dir(), "now-index"))
	if err != nil {
		return "", fmt.Errorf("read the uncommitted work in %s: %w", d.Name, err)
	}
	return head, nil
}

// findFork makes the commit at which the branch's own work starts the old side. Branch is "" for a detached HEAD.
func (d *Diff) findFork(ctx context.Context, family *lineage.Family, branch, head string) error {
	base, err := family.BaseOf(ctx, branch)
	if err != nil {
		return fmt.Errorf("find the parent of %s: %w", d.Name, err)
	}
	d.Base = base.Name
	repo := d.view.Workspace.Repo
	forks, err := repo.MergeBases(ctx, base.Commit, head)
	if err != nil {
		return err
	}
	if len(forks) == 0 {
		return trunk.NoSharedHistory(d.Name, base.Name)
	}
	d.comparison.From = forks[0]
	if branch == "" {
		return nil
	}
	// A parent that was amended or squashed no longer has the commits that the branch stands on. They are still not the branch's work.
	work, err := family.WorkOf(ctx, branch, head)
	if err != nil || work.Fork == "" {
		return err
	}
	isLater, err := repo.IsAncestor(ctx, forks[0], work.Fork)
	if isLater {
		d.comparison.From = work.Fork
	}
	return err
}

// readCheckpoint makes the files of a checkpoint the old side.
func (d *Diff) readCheckpoint(ctx context.Context, when string) error {
	if d.tree == nil {
		return problem.New(problem.Failed, problem.NotFound, "--since compares a worktree with its checkpoint, and %s has no worktree", d.Name)
	}
	checkout := d.view.CheckoutOf(d.tree)
	series := d.view.Workspace.Checkpoints.SeriesOf(d.tree.Worktree)
	saved, err := d.findCheckpoint(series, when)
	if err != nil {
		return err
	}
	d.Base = saved.ID
	then, err := series.Load(ctx, checkout, saved)
	if err != nil {
		return err
	}
	if then.Pruned {
		return problem.New(problem.Failed, problem.NotFound, "git has pruned the commit %s, which the checkpoint %s builds on", text.ShortID(saved.Head), saved.ShortID())
	}
	present, err := series.Read(ctx, checkout)
	if err != nil {
		return err
	}
	dir := filepath.Join(d.quarantine.Dir(), "then")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	paths, err := present.ExportDifference(ctx, then, dir)
	if err != nil {
		return fmt.Errorf("read the checkpoint %s: %w", saved.ShortID(), err)
	}
	d.view.Workspace.Log.Info(fmt.Sprintf("Comparing with the checkpoint %s, from %s ago", saved.ShortID(), text.Age(saved.At)))
	d.comparison.From, err = d.quarantine.Pinned(d.tree.Admin, dir).TreeWithFiles(ctx, d.comparison.To, paths, filepath.Join(d.quarantine.Dir(), "then-index"))
	return err
}

func (d *Diff) findCheckpoint(series *checkpoint.Series, when string) (checkpoint.Checkpoint, error) {
	list, unreadable := series.List()
	for _, err := range unreadable {
		d.view.Workspace.Log.Warn(err.Error())
	}
	matching := checkpoint.Matching(list, when, time.Now())
	listThem := problem.RunOn("list them", "undo", d.Name, "--list")
	var failure error
	switch {
	case len(matching) == 1:
		return matching[0], nil
	case len(list) == 0:
		failure = problem.New(problem.Failed, problem.NotFound, "%s has no checkpoints", d.Name).Hint(problem.RunOn("take one", "checkpoint", d.Name))
	case len(matching) > 1:
		failure = problem.New(problem.Usage, problem.Ambiguous, "several checkpoints of %s end in %q", d.Name, when).Hint(listThem)
	case checkpoint.IsAge(when):
		oldest := list[len(list)-1]
		failure = problem.New(problem.Failed, problem.NotFound, "%s has no checkpoint that is %s old: the oldest is from %s ago", d.Name, when, text.Age(oldest.At)).
			Hint(problem.RunOn("compare with that", "diff", d.Name, "--since", oldest.ShortID()))
	default:
		failure = problem.New(problem.Failed, problem.NotFound, "%s has no checkpoint %q", d.Name, when).Hint(listThem)
	}
	return checkpoint.Checkpoint{}, failure
}
