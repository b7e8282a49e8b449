package operations

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/shell"
	"github.com/activework/activework/internal/state"
)

// intent is what a command records before it acts. One of the operations is set.
type intent struct {
	Caller  string       `json:"caller"`
	Create  *creation    `json:"create,omitempty"`
	Remove  []*departure `json:"remove,omitempty"`
	Restore *restoration `json:"restore,omitempty"`
	Advance *advance     `json:"advance,omitempty"`
}

func (i intent) touches(path string) bool {
	return i.Create != nil && i.Create.Path == path || i.Restore != nil && i.Restore.Path == path ||
		slices.ContainsFunc(i.Remove, func(d *departure) bool { return d.Path == path })
}

func (i intent) String() string {
	switch {
	case i.Create != nil && i.Create.Branch == "":
		return "merge of " + i.Create.Base
	case i.Create != nil:
		return "creation of " + i.Create.Name
	case i.Restore != nil:
		return "restore of " + i.Restore.Name
	case i.Advance != nil:
		return "merge into " + i.Advance.Branch
	case len(i.Remove) == 1:
		return "removal of " + i.Remove[0].Name
	}
	return "cleanup"
}

func (tx *tx) record(i intent) (*state.Entry[intent], error) {
	i.Caller = tx.w.id
	entry, err := tx.w.intent.Begin(i)
	if err == nil {
		tx.w.step("intent recorded")
	}
	return entry, err
}

// recover finishes or undoes what dead commands left. Newest first, since
// undoing a creation records a removal of its own.
func (tx *tx) recover(ctx context.Context) error {
	w := tx.w
	for _, entry := range slices.Backward(slices.Clone(tx.intents)) {
		if abandoned, err := entry.Abandoned(); err != nil {
			return err
		} else if !abandoned {
			continue
		}
		if entry.Intent.Caller != w.id {
			shell.Stop(ctx, 0, git.CallerVar+"="+entry.Intent.Caller)
		}
		if err := tx.resume(ctx, entry.Intent); err != nil {
			// Only the paths it touches stay blocked; the next command tries again.
			entry.Leave()
			w.log.Warn(fmt.Sprintf("cannot finish the interrupted %s: %v", entry.Intent, err), problem.Run("details", "doctor"))
		} else if err := entry.Done(); err != nil {
			return err
		} else {
			w.log.Info(fmt.Sprintf("Cleared up after the interrupted %s", entry.Intent))
		}
		if err := tx.reload(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (tx *tx) resume(ctx context.Context, i intent) (err error) {
	switch {
	case i.Create != nil:
		err = tx.resumeCreation(ctx, i.Create)
	case i.Restore != nil:
		if _, err = tx.finishRestore(ctx, i.Restore); err == nil {
			tx.resumed = append(tx.resumed, i.Restore)
		}
	case i.Advance != nil:
		err = tx.resumeAdvance(ctx, i.Advance)
	default:
		err = tx.resumeRemovals(ctx, i.Remove)
	}
	if err != nil {
		return err
	}
	return tx.commit(ctx)
}

// afterCrash deals with what a command that died holding the lock may have
// left: git processes still running, and git's own lock files.
func (w *Workspace) afterCrash(ctx context.Context, dead state.Holder) {
	// A git command that was left running usually ends at once, and is best left to.
	mark := git.CallerVar + "=" + dead.Caller
	for start := time.Now(); len(occupancy.Marked(ctx, mark)) > 0 && time.Since(start) < time.Second; {
		time.Sleep(10 * time.Millisecond)
	}
	shell.Stop(ctx, 0, mark)
	w.clearGitLocks(ctx, dead.Since)
	w.intent.Sweep()
	w.state.Sweep()
	if err := w.claims.Reconcile(ctx); err != nil {
		w.log.Warn(err.Error())
	}
}

// clearGitLocks deletes the lock files that appeared after since, once no git
// command that could own them is running.
func (w *Workspace) clearGitLocks(ctx context.Context, since time.Time) {
	const clockTick = 20 * time.Millisecond // File times lag the clock.
	since, found := since.Add(-clockTick), time.Now()
	suspects := w.repo.LockFiles(since, found)
	if len(suspects) == 0 {
		return
	}
	dirs := []string{w.repo.Common}
	registry, _ := w.repo.Worktrees(ctx)
	for _, t := range registry {
		dirs = append(dirs, t.Path)
	}
	for time.Since(found) < 5*time.Second {
		time.Sleep(50 * time.Millisecond)
		if running, err := occupancy.GitIn(ctx, dirs); running || err != nil {
			continue
		}
		for path, made := range w.repo.LockFiles(since, found) {
			if suspects[path].Equal(made) && os.Remove(path) == nil {
				w.log.Info("Removed " + path + ", left by an interrupted command")
			}
		}
		return
	}
}
