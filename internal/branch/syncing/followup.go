package syncing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/keep/undo"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
)

// followUp does what a checkout needs once its files have moved: its submodules follow, and prepare runs again.
func (j *job) followUp(ctx context.Context) error {
	r := j.r
	if r.DryRun || j.tree == nil || j.tip == j.old {
		return nil
	}
	changes, err := r.repo.Changes(ctx, j.old, j.tip)
	if err != nil {
		return err
	}
	r.tellAgents(ctx, j.tree, changes)
	j.moveSubmodules(ctx, "", changes)
	prepared, err := create.PrepareAgain(ctx, r.view, j.tree, changes)
	if err != nil {
		return fmt.Errorf("%s was synced, but %w", j.Name, err)
	}
	if prepared {
		j.report("ran prepare again")
	}
	j.Detail = strings.Join(j.done, ", ")
	return nil
}

// tellAgents leaves a notice for the agents of a checkout whose files have changed.
func (r *run) tellAgents(ctx context.Context, tree *view.Tree, changes []git.Change) {
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	if len(paths) > 0 {
		undo.TellAgents(ctx, r.view, tree, "aw sync has changed these files", paths)
	}
}

// moveSubmodules moves each submodule that is checked out to its new commit. It names any that must stay.
// Prefix is the path of the repository that the changes are of, within the checkout.
func (j *job) moveSubmodules(ctx context.Context, prefix string, changes []git.Change) {
	for _, change := range changes {
		path := filepath.Join(prefix, change.Path)
		folder := filepath.Join(j.tree.Path, path)
		if change.Old.Mode != git.ModeSubmodule || !disk.Exists(filepath.Join(folder, ".git")) {
			continue
		}
		if change.New.Mode != git.ModeSubmodule {
			j.r.w.Log.Warn(fmt.Sprintf("%s no longer has the submodule %s, whose files were left there", j.Name, path))
			continue
		}
		inside, err := j.moveSubmodule(ctx, folder, change)
		if err != nil {
			j.r.w.Log.Warn(fmt.Sprintf("the submodule %s of %s was not moved: %v", path, j.Name, err),
				problem.Shell("when nothing in it can be lost", "git", "-C", filepath.Join(j.tree.Path, prefix), "submodule", "update", "--recursive", "--", change.Path))
			continue
		}
		j.report("moved the submodule %s", path)
		j.moveSubmodules(ctx, path, inside)
	}
}

// moveSubmodule returns the changes that the move has made in the submodule.
func (j *job) moveSubmodule(ctx context.Context, folder string, change git.Change) ([]git.Change, error) {
	g := j.r.w.Repo.In(folder).WithoutHooks()
	from, to := change.Old.OID, change.New.OID
	head, err := g.ResolveCommit(ctx, "HEAD")
	switch {
	case err != nil || head == to:
		return nil, err
	case head != from:
		return nil, errors.New("it is at a commit of its own")
	}
	status, err := g.Status(ctx, git.StatusOptions{Submodules: "all"})
	if err != nil {
		return nil, err
	}
	if len(trackedChanges(status)) > 0 {
		return nil, errors.New("it has uncommitted work")
	}
	if err := j.fetchForSubmodule(ctx, folder, to); err != nil {
		return nil, err
	}
	isKept, err := g.IsAncestor(ctx, from, to)
	if err != nil {
		return nil, err
	}
	if unreferenced, err := g.CountUnreferenced(ctx, []string{from}, nil); err != nil || unreferenced > 0 && !isKept {
		return nil, cmp.Or(err, errors.New("its commit is on no branch"))
	}
	if err := g.Detach(ctx, to); err != nil {
		return nil, err
	}
	return g.Changes(ctx, from, to)
}

func (j *job) fetchForSubmodule(ctx context.Context, folder, commit string) error {
	if found, err := j.r.w.Repo.In(folder).ResolveCommit(ctx, commit); found != "" || err != nil {
		return err
	}
	return j.r.w.OnNetwork(ctx, workspace.NetworkLimit, func(ctx context.Context, g git.Git) error {
		return g.In(folder).WithoutHooks().FetchForSubmodule(ctx)
	})
}
