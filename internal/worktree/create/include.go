package create

import (
	"context"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/sys/yamldoc"
	"github.com/activework/activework/internal/worktree/contents"
)

// IncludedFiles lists the paths in the main checkout that .worktreeinclude selects now, and that a new worktree would get.
func IncludedFiles(ctx context.Context, w *workspace.Workspace) ([]string, error) {
	return (&copier{w: w}).selectIncluded(ctx)
}

// copyIncluded copies the ignored files that .worktreeinclude selects from the main checkout
// to the checkout at path. The copier that it returns knows what was copied and what was skipped.
func copyIncluded(ctx context.Context, w *workspace.Workspace, path string) (*copier, error) {
	c := &copier{w: w, to: path}
	files, err := c.selectIncluded(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if err := c.copy(file); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// selectIncluded returns the paths to copy. It remembers which selected paths are skipped, and why.
func (c *copier) selectIncluded(ctx context.Context) ([]string, error) {
	w := c.w
	saved, err := yamldoc.ReadFile(filepath.Join(w.Repo.Root, workspace.IncludeFile))
	if w.Repo.Bare || disk.Absent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	patterns, err := yamldoc.Decode(saved)
	if err != nil {
		return nil, err
	}
	selected, err := w.Repo.UntrackedMatching(ctx, patterns)
	if err != nil {
		return nil, err
	}
	rules := newIncludeRules(w.Repo.Root, w.Config.Disposable, string(patterns))
	var files []string
	for _, file := range selected {
		if skipped, why := rules.reasonToSkip(file); why != "" {
			c.skip(skipped, why)
		} else {
			files = append(files, file.Path)
		}
	}
	return files, nil
}

// includeRules decide which of the files that .worktreeinclude selects are not copied.
type includeRules struct {
	disposable, venvs contents.FolderSearch
	// named has the folder names that the patterns spell out.
	named []string
}

func newIncludeRules(root string, disposable []string, patterns string) includeRules {
	return includeRules{
		disposable: contents.ToolFolders(root, disposable),
		venvs:      contents.PythonEnvironments(root),
		named:      namedFolders(patterns),
	}
}

// reasonToSkip says why a selected file is not copied, and which path to name to the user.
// Both are "" for a file to copy.
func (r includeRules) reasonToSkip(file git.UntrackedFile) (skipped, why string) {
	// A pattern such as ".env" matches inside node_modules only by accident.
	if folder := r.disposable.OutermostAbove(file.Path); folder != "" && !r.names(folder) {
		return folder + "/", "a dependency folder that no pattern names"
	}
	if folder := r.venvs.OutermostAbove(file.Path); folder != "" {
		return folder + "/", "a copy of a venv would run and change the original: make it in post_create"
	}
	if !file.Ignored {
		return file.Path, "git does not ignore it"
	}
	return "", ""
}

// names reports whether a pattern spells out the folder's name.
func (r includeRules) names(folder string) bool {
	return slices.ContainsFunc(r.named, func(part string) bool { return doublestar.MatchUnvalidated(part, path.Base(folder)) })
}

// namedFolders splits the patterns at their slashes, and returns the parts that are more than a wildcard.
func namedFolders(patterns string) []string {
	var parts []string
	for line := range strings.Lines(patterns) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "!") {
			parts = append(parts, strings.Split(line, "/")...)
		}
	}
	return slices.DeleteFunc(parts, func(part string) bool { return strings.Trim(part, "*") == "" })
}

// report tells the user which files were copied, and which were skipped.
func (c *copier) report() {
	log := c.w.Log
	if len(c.copied) > 0 {
		log.Info(fmt.Sprintf("Copied %s from %s: %s", text.Count(len(c.copied), "file"), workspace.IncludeFile, text.FirstFew(c.copied)))
	}
	for _, why := range slices.Sorted(maps.Keys(c.skipped)) {
		log.Info(fmt.Sprintf("Not copied (%s): %s", why, text.FirstFew(c.skipped[why])))
	}
}
