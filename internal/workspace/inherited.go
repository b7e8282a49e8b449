package workspace

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/activework/activework/internal/config"
	"github.com/activework/activework/internal/disk"
)

// OutsideSetting is the configuration that puts worktrees beside the main checkout.
const OutsideSetting = "worktree_path: ../{repo}-worktrees/{name}"

// Inheritance says what the tools in a worktree would take from the main
// checkout around it, and how to avoid that. It is "" if there is nothing.
func (w *Workspace) Inheritance(worktree string) string {
	var inherited []string
	for dir := filepath.Dir(worktree); !w.Repo.Bare && disk.Within(w.Repo.Root, dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		// Node looks upward for each package that is missing. Go stops at the first go.work.
		if disk.Exists(filepath.Join(dir, "node_modules")) {
			inherited = append(inherited, "node_modules")
		}
		if disk.Exists(filepath.Join(dir, "go.work")) && !disk.Exists(filepath.Join(worktree, "go.work")) {
			inherited = append(inherited, "go.work")
		}
	}
	if len(inherited) == 0 {
		return ""
	}
	return fmt.Sprintf("Worktrees inside the main checkout inherit its %s, so tests there can pass on the wrong code. To avoid that, add to %s: %s",
		strings.Join(inherited, " and "), config.FileName, OutsideSetting)
}
