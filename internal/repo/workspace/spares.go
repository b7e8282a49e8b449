package workspace

import (
	"path/filepath"

	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/worktree/spare"
)

// Spares returns the checkouts that are kept ready.
func (w *Workspace) Spares() spare.Pool {
	return spare.Pool{Repo: w.Repo, State: w.State, Beside: w.besideWorktrees(), Disposable: w.Config.Disposable, Inputs: w.Config.PrepareInputs, Step: w.Step}
}

// besideWorktrees returns the folder that all worktrees go into, if it is outside the main
// checkout. A spare in that folder is on the worktrees' filesystem. A tool that looks upward
// for node_modules or go.work finds the same from the spare as from a worktree.
func (w *Workspace) besideWorktrees() string {
	sharedByAll := w.WorktreesDir() == filepath.Dir(w.PathFor("y"))
	dir := disk.Real(w.WorktreesDir())
	if !sharedByAll || disk.Within(w.Repo.Root, dir) {
		return ""
	}
	return dir
}
