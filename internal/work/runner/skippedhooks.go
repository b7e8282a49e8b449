package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/work/task"
	"github.com/activework/activework/internal/worktree/scratch"
)

// RunSkippedHooks runs git's commit hooks on the commits of an agent that failed or was interrupted. It returns a
// refusal if a hook fails. It never moves the branch.
func RunSkippedHooks(ctx context.Context, w *workspace.Workspace, branch string) error {
	t, found, err := taskOfBranch(ctx, w, branch)
	if err != nil || !found || t.UncheckedSince == "" {
		return err
	}
	hooks, areDue, err := dueHooks(ctx, w, t)
	if err != nil || !areDue {
		return err
	}
	work, err := findUnchecked(ctx, w, t)
	if err != nil {
		return fmt.Errorf("read the commits of the task %s: %w", t.ID, err)
	}
	if work.base == work.tip {
		return nil
	}
	unread, err := lineage.HasUnread(ctx, w, work.tip)
	if err != nil {
		return err
	}
	if unread {
		return lineage.RefuseUnread(branch, "git's commit hooks were not run", lineage.VouchForCommit(work.tip))
	}
	err = work.inScratch(ctx, w, hooks, work.runAllHooks)
	if ctx.Err() != nil || !isRefusalOfHook(err) {
		return err
	}
	return problem.Wrap(problem.Refused, problem.Policy, fmt.Errorf("git's hooks refuse the commits of the task %s: %w", t.ID, err)).
		Detail("note", "they ran in a temporary worktree, with a detached HEAD and only what hooks.prepare installs").
		Detail(problem.FixLabel, "rewrite the commits that they refuse, or run the task again")
}

// dueHooks returns the main checkout's hooks, and reports whether the task has commits that they have not checked.
func dueHooks(ctx context.Context, w *workspace.Workspace, t task.Task) (hooks git.Hooks, areDue bool, err error) {
	tip, err := ownTip(ctx, w, t)
	if err != nil || tip == "" || tip == t.UncheckedSince {
		return hooks, false, err
	}
	hooks, err = w.Repo.Hooks(ctx)
	return hooks, err == nil && hooks.Has(commitHooks...), err
}

// isRefusalOfHook is false if a signal has ended the hook. Ctrl-C may reach a hook before it reaches us.
func isRefusalOfHook(failure error) bool {
	hook, isOfHook := errors.AsType[*git.HookError](failure)
	if !isOfHook {
		return false
	}
	failed, isGits := errors.AsType[*git.Error](hook)
	return isGits && failed.Code > 0 && failed.Code < 128
}

// hookRun runs hooks in the worktree of g, whose admin directory is admin.
type hookRun func(ctx context.Context, g git.Git, admin string) error

// inScratch runs hooks in a scratch worktree, where staging an old commit cannot disturb the task's files.
func (work uncheckedWork) inScratch(ctx context.Context, w *workspace.Workspace, hooks git.Hooks, run hookRun) error {
	req := scratch.Request{Activity: "checking", Branch: work.branch, Commit: work.tip}
	return scratch.With(ctx, w, req, func(tree *scratch.Worktree) error {
		if err := tree.SetUp(ctx); err != nil {
			return err
		}
		turn, err := waitToRunHooks(ctx, w)
		if err != nil {
			return err
		}
		defer turn.End()
		g, done := workspace.Interruptible(ctx, w.Repo.In(tree.Path).WithHooksOf(hooks))
		defer done()
		return run(ctx, g, tree.Admin)
	})
}

// runAllHooks checks the overwritten commits, and then the whole change and each message. It needs a scratch worktree.
func (work uncheckedWork) runAllHooks(ctx context.Context, g git.Git, admin string) error {
	if err := work.runHooksOnOverwritten(ctx, g, admin); err != nil {
		return err
	}
	if err := resetAndStage(ctx, g, git.Span{From: work.base, To: work.tip}); err != nil {
		return err
	}
	return work.runHooksOnStaged(ctx, g, admin)
}

// runHooksOnOverwritten runs pre-commit on each overwritten commit. It needs a scratch worktree.
func (work uncheckedWork) runHooksOnOverwritten(ctx context.Context, g git.Git, _ string) error {
	for _, commit := range work.overwritten {
		if err := resetAndStage(ctx, g, commit); err != nil {
			return err
		}
		if err := g.RunCommitHook(ctx, "pre-commit"); err != nil {
			return fmt.Errorf("on %s, %w", text.ShortID(commit.To), err)
		}
	}
	return nil
}

// runHooksOnStaged runs pre-commit on what is staged, and commit-msg on each commit's message.
func (work uncheckedWork) runHooksOnStaged(ctx context.Context, g git.Git, admin string) error {
	if work.changesFiles { // With nothing staged, a hook that stashes and pops would pop someone else's stash.
		if err := g.RunCommitHook(ctx, "pre-commit"); err != nil {
			return err
		}
	}
	file := filepath.Join(admin, "COMMIT_EDITMSG")
	for _, commit := range work.messages {
		if err := os.WriteFile(file, []byte(commit.Message), 0o666); err != nil {
			return err
		}
		if err := g.RunCommitHook(ctx, "commit-msg", file); err != nil {
			return err
		}
	}
	return nil
}

// resetAndStage makes a scratch worktree look as it did just before a change was committed.
func resetAndStage(ctx context.Context, g git.Git, change git.Span) error {
	if err := g.PointHead(ctx, "", change.From, "activework: stage a commit for the hooks"); err != nil {
		return err
	}
	return g.OverwriteFiles(ctx, change.To)
}
