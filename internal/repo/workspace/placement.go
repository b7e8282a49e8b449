package workspace

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/repo/config"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
)

// Node looks for a package in the node_modules of every folder above, and Go uses the
// nearest go.work above. In a worktree inside the main checkout, both find the main
// checkout's, and tests then pass on the wrong code. Such projects get their worktrees beside it.

// The two defaults for worktree_path.
const (
	insideTemplate = "worktrees/{name}"
	besideTemplate = "../{repo}-worktrees/{name}"
)

// placement is where new worktrees go.
type placement struct {
	template string
	// inherited lists node_modules and go.work when worktrees must go inside the main checkout.
	// If it is not empty, no worktree is created.
	inherited []string
}

// findPlacement returns the configured placement, or else the default for this project.
// The parent folder may be read-only or on another filesystem, as in a container. Worktrees then stay inside.
func (w *Workspace) findPlacement() placement {
	root := w.Repo.Root
	if w.Config.WorktreePath != "" {
		return placement{template: w.Config.WorktreePath}
	}
	if w.Repo.Bare {
		return placement{template: insideTemplate}
	}
	var inherited []string
	if disk.Exists(filepath.Join(root, "node_modules")) {
		inherited = append(inherited, "node_modules")
	}
	if disk.Exists(filepath.Join(root, "go.work")) && !w.tracks("go.work") {
		inherited = append(inherited, "go.work")
	}
	mayInherit := len(inherited) > 0 || disk.Exists(filepath.Join(root, "package.json"))
	if mayInherit && disk.CanCreateBeside(root, w.besideDir()) {
		return placement{template: besideTemplate}
	}
	return placement{template: insideTemplate, inherited: inherited}
}

// besideDir is the folder of besideTemplate.
func (w *Workspace) besideDir() string { return w.Repo.Root + "-worktrees" }

// tracks reports whether git is known to track a file. Each worktree has its own copy of a tracked file.
func (w *Workspace) tracks(file string) bool {
	entries, err := w.Repo.Index(context.Background(), file)
	return err == nil && len(entries) > 0
}

// CheckPlacement refuses a new worktree that would have to lie inside the main checkout and use its node_modules or go.work.
func (w *Workspace) CheckPlacement() error {
	inherited := w.placement().inherited
	if len(inherited) == 0 {
		return nil
	}
	return problem.New(problem.Failed, problem.BadConfig, "There is no safe place for a worktree: set worktree_path in %s", config.FileName).
		Detail("inside", "it would use the main checkout's "+strings.Join(inherited, " and ")+", so tests could pass on the wrong code").
		Detail("beside", w.besideDir()+" cannot be written, or is on another filesystem").
		Detail("elsewhere", "worktree_path: ~/worktrees/{repo}/{name}").
		Detail("inside anyway", "worktree_path: "+insideTemplate)
}

// WorktreeDirs lists the folders that worktrees go into now, or went into before the project changed.
func (w *Workspace) WorktreeDirs() []string {
	if w.Config.WorktreePath != "" || w.Repo.Bare {
		return []string{w.WorktreesDir()}
	}
	return []string{filepath.Join(w.Repo.Root, filepath.Dir(insideTemplate)), w.besideDir()}
}

// InheritedBy lists node_modules and go.work if the tools in an existing worktree would use the main checkout's.
func (w *Workspace) InheritedBy(worktree string) []string {
	var inherited []string
	for dir := filepath.Dir(worktree); !w.Repo.Bare && disk.Within(w.Repo.Root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if disk.Exists(filepath.Join(dir, "node_modules")) {
			inherited = append(inherited, "node_modules")
		}
		if disk.Exists(filepath.Join(dir, "go.work")) && !disk.Exists(filepath.Join(worktree, "go.work")) {
			inherited = append(inherited, "go.work")
		}
	}
	return inherited
}
