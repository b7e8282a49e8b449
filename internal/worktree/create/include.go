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

// copyIncluded copies the ignored files that .worktreeinclude selects from the
// main checkout into the new worktree at path, and names those that it leaves out.
func copyIncluded(ctx context.Context, w *workspace.Workspace, path string) error {
	copies, err := includeInto(ctx, w, path)
	if err != nil {
		return err
	}
	copies.report()
	return nil
}

// includeInto is copyIncluded without the report.
func includeInto(ctx context.Context, w *workspace.Workspace, path string) (*copier, error) {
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

// selectIncluded returns the paths to copy, and notes the selected ones that are left out.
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
	named := namedFolders(string(patterns))
	venvs := venvsAmong(selected)
	var files []string
	for _, file := range selected {
		inVenv := slices.IndexFunc(venvs, func(venv string) bool { return strings.HasPrefix(file.Path, venv) })
		if folder := unnamedDependency(w, file.Path, named); folder != "" {
			c.leaveOut(folder+"/", "a dependency folder that no pattern names")
		} else if inVenv >= 0 {
			c.leaveOut(venvs[inVenv], "a copy of a venv would run and change the original: make it in post_create")
		} else if !file.Ignored {
			c.leaveOut(file.Path, "git does not ignore it")
		} else {
			files = append(files, file.Path)
		}
	}
	return files, nil
}

// venvsAmong returns the folders of the Python environments among some files. Each ends in a slash.
func venvsAmong(files []git.UntrackedFile) []string {
	var venvs []string
	for _, file := range files {
		if folder, name := path.Split(file.Path); name == "pyvenv.cfg" && folder != "" {
			venvs = append(venvs, folder)
		}
	}
	return venvs
}

// namedFolders returns the parts of the patterns' paths, apart from bare wildcards.
func namedFolders(patterns string) []string {
	var parts []string
	for line := range strings.Lines(patterns) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "!") {
			parts = append(parts, strings.Split(line, "/")...)
		}
	}
	return slices.DeleteFunc(parts, func(part string) bool { return strings.Trim(part, "*") == "" })
}

// unnamedDependency returns the outermost disposable folder above a file, unless
// a pattern names it. A pattern such as ".env" matches in those only by accident.
func unnamedDependency(w *workspace.Workspace, file string, named []string) string {
	for end, char := range file {
		if char != '/' || !contents.IsDisposable(w.Repo.Root, file[:end], w.Config.Disposable) {
			continue
		}
		isThisFolder := func(part string) bool { return doublestar.MatchUnvalidated(part, path.Base(file[:end])) }
		if slices.ContainsFunc(named, isThisFolder) {
			return ""
		}
		return file[:end]
	}
	return ""
}

// report says what .worktreeinclude has had copied, and what not.
func (c *copier) report() {
	log := c.w.Log
	if len(c.copied) > 0 {
		log.Info(fmt.Sprintf("Copied %s from %s: %s", text.Count(len(c.copied), "file"), workspace.IncludeFile, text.Some(c.copied)))
	}
	for _, why := range slices.Sorted(maps.Keys(c.leftOut)) {
		log.Info(fmt.Sprintf("Not copied (%s): %s", why, text.Some(c.leftOut[why])))
	}
}
