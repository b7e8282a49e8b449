package txn

import (
	"context"
	"maps"
	"os"
	"time"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/occupancy"
)

// clearGitLocks deletes the lock files that appeared after since, once no git
// command that could own them is running.
// Git does not record who made a lock file, so its time and the running processes are the only evidence.
func clearGitLocks(ctx context.Context, w *workspace.Workspace, since time.Time) {
	const clockTick = 20 * time.Millisecond // File times lag the clock.
	from := since.Add(-clockTick)
	until := time.Now()
	suspects := w.Repo.LockFiles(from, until)
	maps.DeleteFunc(suspects, func(path string, _ time.Time) bool { return swap.IsOurLock(path) })
	if len(suspects) == 0 || !awaitNoGit(ctx, w) {
		return
	}
	for path, made := range w.Repo.LockFiles(from, until) {
		if suspects[path].Equal(made) && os.Remove(path) == nil {
			w.Log.Info("Removed " + path + ", left by an interrupted command")
		}
	}
}

// awaitNoGit waits a few seconds for a moment when no git command that may write is running here.
func awaitNoGit(ctx context.Context, w *workspace.Workspace) bool {
	worktrees, err := w.Repo.Worktrees(ctx)
	if err != nil {
		return false
	}
	dirs := []string{w.Repo.Common}
	for _, worktree := range worktrees {
		dirs = append(dirs, worktree.Path)
	}
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); {
		time.Sleep(50 * time.Millisecond)
		if running, err := occupancy.IsGitRunningIn(ctx, dirs); err == nil && !running {
			return true
		}
	}
	return false
}
