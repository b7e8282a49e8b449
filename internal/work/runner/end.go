package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/shell"
	"github.com/activework/activework/internal/work/flow"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/hook"
)

// windUp ends a task that was interrupted, in this run or in a dead one.
func (a *attempt) windUp(ctx context.Context) {
	group := 0
	if a.Agent.Alive() {
		group = a.Agent.PID
	}
	if shell.Stop(ctx, group, a.Mark()) > 0 {
		a.log.Info("stopped its processes")
	}
	// This first finishes or takes back what a dead run was changing, such as a removal. The next step reports an error.
	if v, err := txn.RecoverAndLoad(context.WithoutCancel(ctx), a.w); err == nil {
		a.clearGitLocks(context.WithoutCancel(ctx), v)
	}
	a.windingUp = true
	a.advance(ctx, ctx, flow.Event{Kind: flow.Interrupted})
}

// clearGitLocks deletes the lock files that a killed git has left in the task's own worktree and on its branch. The
// attempt's processes have been stopped, so a lock is stale unless someone else runs git there.
func (a *attempt) clearGitLocks(ctx context.Context, v *view.View) {
	tree := ownTree(v, *a.Task)
	if tree == nil || a.Branch == "" {
		return
	}
	candidates := []string{
		filepath.Join(tree.Admin, "index.lock"),
		filepath.Join(tree.Admin, "HEAD.lock"),
		filepath.Join(a.w.Repo.Common, git.Heads, a.Branch+".lock"),
	}
	locks := view.Select(candidates, func(path string) bool { return disk.Exists(path) && !swap.IsOurLock(path) })
	if len(locks) == 0 {
		return
	}
	if running, err := occupancy.IsGitRunningIn(ctx, []string{tree.Path}); running || err != nil {
		return
	}
	for _, path := range locks {
		if os.Remove(path) == nil {
			a.log.Info("removed " + path + ", left by an interrupted command")
		}
	}
}

// cleanUpAndEnd deals with the task's worktree, and gives the task its final state for this run.
func (a *attempt) cleanUpAndEnd(ctx context.Context, move flow.Move) {
	status, detail := move.Status, move.Detail
	if err := a.leaveWorktree(ctx, move); err != nil {
		if a.mustWindUp(ctx) {
			return
		}
		status = task.NeedsAttention
		detail = strings.TrimPrefix(detail+"; "+cleanupFailed(err).Error(), "; ")
		if _, err := a.unclaim(ctx); err != nil {
			a.log.Warn(problem.Summary(err))
		}
	}
	a.clearUncheckedIfNoCommits(context.WithoutCancel(ctx))
	a.end(status, detail)
}

// leaveWorktree keeps or removes the task's worktree and branch, as the move's Fate says.
func (a *attempt) leaveWorktree(ctx context.Context, move flow.Move) error {
	switch {
	case a.Branch == "" || a.Status != task.InProgress: // Nothing was created.
		return nil
	case move.Fate == flow.KeepWorktree && move.Status == task.Failed:
		return a.keepForDebugging(ctx)
	case move.Fate == flow.KeepWorktree:
		_, err := a.unclaim(ctx)
		return err
	case move.Fate == flow.DiscardWork:
		return a.discard(ctx, "work: "+move.Detail)
	}
	if err := a.removeOwn(ctx, move.Fate, "work"); err != nil {
		return err
	}
	if move.Fate == flow.DropLandedBranch && move.Status != task.Completed { // It has no work, so the next run starts afresh.
		a.Stage = ""
		a.Branch = ""
		a.Tip = ""
	}
	return nil
}

// discard rescues and removes the task's worktree and its branch.
func (a *attempt) discard(ctx context.Context, cause string) error {
	if err := a.removeOwn(ctx, flow.DiscardWork, cause); err != nil {
		return err
	}
	a.Branch = ""
	return nil
}

// end gives the task its final state for this run.
func (a *attempt) end(status task.Status, detail string) {
	a.Status = status
	a.Detail = detail
	a.Agent = occupancy.Identity{}
	if a.job != nil {
		a.Took = time.Since(a.job.started)
	}
	a.recordDoneStatus()
	a.record()
	if detail == "" {
		a.log.Info(string(status))
	} else {
		a.log.Info(string(status) + ": " + detail)
	}
	if hasNotes, _ := a.hasNotes(); hasNotes && a.Merged { // The warning is only a courtesy.
		a.log.Warn(landedWithoutNote)
	}
	if status == task.NeedsAttention {
		a.run.callForAttention(*a.Task)
	}
}

func (r *run) callForAttention(t task.Task) {
	hook.CallForAttention(r.w, view.Site{Name: t.ID, Path: t.Worktree, Branch: t.Branch, Root: r.w.Repo.Root}, t.Detail)
}

func cleanupFailed(err error) error { return fmt.Errorf("cleanup failed: %s", problem.Summary(err)) }

func (a *attempt) keepForDebugging(ctx context.Context) error {
	shell.Stop(ctx, 0, a.Mark())
	name, err := a.unclaim(ctx)
	if err != nil || a.Worktree == "" {
		return err
	}
	if a.Conversation != nil || a.HasFinishedOnce() {
		a.log.Info("its worktree is kept for the next run, unclaimed: " + a.Worktree)
	} else {
		remove := problem.RunOn("remove it", "worktree-remove", name, "--discard", "--delete-branch")
		a.log.Warn("its worktree is kept for debugging, unclaimed: "+a.Worktree, remove)
	}
	return nil
}

// unclaim releases the task's claim and updates its Worktree. It returns that worktree's name.
func (a *attempt) unclaim(ctx context.Context) (name string, err error) {
	err = txn.Change(context.WithoutCancel(ctx), a.w, func(_ context.Context, tx *txn.Tx) error {
		if err := tx.Release("", ownClaims(tx.View, *a.Task)...); err != nil {
			return err
		}
		a.Worktree = ""
		if tree := ownTree(tx.View, *a.Task); tree != nil {
			a.Worktree = tree.Path
			name = tx.NameOf(tree)
		}
		return nil
	})
	return name, err
}
