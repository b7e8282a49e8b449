package create

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/activework/activework/internal/keep/checkpoint"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
)

// SetUpFinder picks activework's own set-up files out of the uncommitted paths of the main checkout.
type SetUpFinder func(ctx context.Context, repo *git.Repo, changed []string) ([]string, error)

// submoduleList is the file in which git lists the submodules.
const submoduleList = ".gitmodules"

// choosePaths sorts the uncommitted work into what moves and what stays.
func (c *carrying) choosePaths(ctx context.Context) (err error) {
	if err := c.readVersions(ctx); err != nil {
		return err
	}
	if c.changed, err = c.view.Uncommitted(ctx, c.From); err != nil {
		return err
	}
	c.unmovable = c.findUnmovable()
	c.moving = without(withoutSlashes(c.changed), c.unmovable)
	if !c.From.Main || c.findSetUp == nil {
		return nil
	}
	if c.setUpFiles, err = c.findSetUp(ctx, c.w.Repo, c.moving); err != nil {
		return err
	}
	c.moving = without(c.moving, c.setUpFiles)
	return nil
}

// readVersions reads what the source has committed and staged. It refuses a source with no commits, or with a conflict.
func (c *carrying) readVersions(ctx context.Context) error {
	if c.saved.Head == "" {
		return problem.New(problem.Failed, problem.NoCommits, "%s has no commits yet: make one first", c.view.NameOf(c.From))
	}
	c.staged = map[string]git.Version{}
	for _, entry := range c.saved.Index {
		if entry.Stage != 0 {
			return problem.New(problem.Failed, problem.Conflict, "%s is in conflict: resolve that first", entry.Path)
		}
		c.staged[entry.Path] = git.Version{Mode: entry.Mode, OID: entry.OID}
	}
	entries, err := c.w.Repo.Tree(ctx, c.saved.Head)
	if err != nil {
		return fmt.Errorf("list the committed files: %w", err)
	}
	c.committed = map[string]git.Version{}
	for _, entry := range entries {
		c.committed[entry.Path] = git.Version{Mode: entry.Mode, OID: entry.OID}
	}
	return nil
}

// findUnmovable lists the changed repositories and huge files, and the paths that are a part of the same change.
func (c *carrying) findUnmovable() []string {
	var paths []string
	for _, changed := range c.changed {
		path, isUntrackedRepository := strings.CutSuffix(changed, "/")
		isSubmodule := c.staged[path].Mode == git.ModeSubmodule || c.committed[path].Mode == git.ModeSubmodule
		switch {
		case isUntrackedRepository || isSubmodule:
			paths = append(paths, path)
			if slices.Contains(c.changed, submoduleList) {
				paths = append(paths, submoduleList)
			}
		case checkpoint.IsTooLarge(filepath.Join(c.From.Path, path)):
			paths = append(paths, path)
			paths = append(paths, c.oldNamesOf(path)...)
		case c.saved.LeavesOut(path):
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// oldNamesOf lists the deleted paths whose content is now staged at another path, as after git mv.
func (c *carrying) oldNamesOf(path string) []string {
	var old []string
	for _, other := range c.changed {
		_, isStillStaged := c.staged[other]
		committed, wasCommitted := c.committed[other]
		if wasCommitted && !isStillStaged && committed.OID == c.staged[path].OID {
			old = append(old, other)
		}
	}
	return old
}

// withoutSlashes drops the slash that git puts after the path of an untracked repository.
func withoutSlashes(paths []string) []string {
	trimmed := make([]string, len(paths))
	for i, path := range paths {
		trimmed[i] = strings.TrimSuffix(path, "/")
	}
	return trimmed
}

// without returns the paths that are not among the unwanted.
func without(paths, unwanted []string) []string {
	isUnwanted := map[string]bool{}
	for _, path := range unwanted {
		isUnwanted[path] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return isUnwanted[path] })
}
