package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/snapshot"
	"github.com/activework/activework/internal/text"
	"github.com/activework/activework/internal/workspace"
)

// commitLeftovers commits what the agent left in the task's worktree, and nothing
// that set-up made. After a signal it runs none of git's hooks.
func (a *attempt) commitLeftovers(ctx context.Context, made *setUp) error {
	hurried := ctx.Err() != nil
	if hurried {
		ctx = context.WithoutCancel(ctx)
	}
	// With the task's mark, a later run can stop a git command that outlives this one.
	g, done := workspace.Interruptible(ctx, a.w.Repo.In(made.tree.Path).Marked(a.Mark()))
	defer done()
	if hurried {
		g = g.WithoutHooks()
	}
	status, err := g.Status(ctx, git.StatusOptions{Submodules: "dirty"})
	if err != nil {
		return err
	}
	if err := a.checkFinished(ctx, status, made); err != nil || len(status.Paths()) == 0 {
		return err
	}
	if err := g.Unstage(ctx, among(status.Staged, made.paths())); err != nil {
		return err
	}
	if err := g.StageAll(ctx, append(made.paths(), status.Unnormalised...)); err != nil {
		return err
	}
	committed, err := g.CommitStaged(ctx, a.Message)
	if committed && hurried {
		a.log.Warn("its changes were committed in a hurry, without running any of git's commit hooks")
	}
	return err
}

// checkFinished refuses a worktree that holds something other than finished work.
func (a *attempt) checkFinished(ctx context.Context, status git.Status, made *setUp) error {
	tree := made.tree
	paused, err := a.w.Repo.Paused(ctx, tree.Admin)
	if err != nil {
		return err
	}
	ofSetUp := made.paths()
	repositories := snapshot.Select(status.Untracked, func(path string) bool {
		folder, isRepository := strings.CutSuffix(path, "/")
		return isRepository && !slices.Contains(ofSetUp, folder)
	})
	mixed := among(status.Paths(), made.touched)
	exposed := made.exposedBy(status.Paths())
	switch {
	case paused != "":
		return fmt.Errorf("the agent left a %s unfinished", paused)
	case tree.Branch != a.Branch:
		return fmt.Errorf("the agent left its branch %s for %s", a.Branch, cmp.Or(tree.Branch, "a detached HEAD"))
	case len(status.Unmerged) > 0:
		return fmt.Errorf("the agent left conflicts unresolved in %s", text.Some(status.Unmerged))
	case len(exposed) > 0:
		return fmt.Errorf("set-up made %s, which git no longer ignores: commit what belongs to the work", text.Some(exposed))
	case len(repositories) > 0:
		return fmt.Errorf("the agent left a repository of its own in %s", text.Some(repositories))
	case len(mixed) > 0:
		return fmt.Errorf("set-up changed %s, and so did the agent: commit what belongs to the work", text.Some(mixed))
	}
	return nil
}

// checkCommitted refuses a branch on which the agent itself has committed something that is not its work. Made may be nil.
func (a *attempt) checkCommitted(ctx context.Context, fork, tip string, made *setUp) error {
	changes, err := a.w.Repo.Changes(ctx, fork, tip)
	if err != nil {
		return err
	}
	var paths, gitlinks []string
	for _, change := range changes {
		paths = append(paths, change.Path)
		if change.New.Mode == git.ModeSubmodule && change.Old.Mode != git.ModeSubmodule {
			gitlinks = append(gitlinks, change.Path)
		}
	}
	if made != nil {
		if ofSetUp := append(among(paths, made.paths()), made.exposedBy(paths)...); len(ofSetUp) > 0 {
			return fmt.Errorf("the agent has committed what set-up made: %s", text.Some(ofSetUp))
		}
	}
	if len(gitlinks) == 0 {
		return nil
	}
	declared, err := a.w.Repo.SubmodulePaths(ctx, tip)
	if stray := slices.DeleteFunc(gitlinks, func(path string) bool { return slices.Contains(declared, path) }); len(stray) > 0 {
		return errors.Join(fmt.Errorf("the agent has committed a repository that is no submodule: %s", text.Some(stray)), err)
	}
	return err
}

// among returns the paths that are also in others.
func among(paths, others []string) []string {
	known := map[string]bool{}
	for _, other := range others {
		known[other] = true
	}
	return snapshot.Select(paths, func(path string) bool { return known[path] })
}
