package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/text"
)

// commitLeftovers commits what the agent left in the task's worktree. It leaves out
// what set-up made and disposable folders, and refuses secrets.
func (a *attempt) commitLeftovers(ctx context.Context, made *setUp) error {
	interrupted := ctx.Err() != nil
	if interrupted {
		ctx = context.WithoutCancel(ctx)
	}
	g, done := a.gitIn(ctx, made.tree.Path)
	defer done()
	status, err := g.Status(ctx, git.StatusOptions{Submodules: "dirty"})
	if err != nil {
		return err
	}
	agentsPaths := without(status.Paths(), made.paths())
	bases := []string{status.Head}
	if a.PausedMerge != nil { // What the merge brings is not the agent's work.
		bases = append(bases, a.PausedMerge.Commit)
	}
	if a.skippedFolders, err = a.addedDisposableFolders(ctx, made.tree.Path, bases, agentsPaths); err != nil {
		return err
	}
	concludesMerge, err := a.checkCanCommit(ctx, status, made)
	if err != nil {
		return err
	}
	if len(status.Paths()) == 0 && !concludesMerge {
		return nil
	}
	work := without(agentsPaths, a.skippedFolders)
	search := secretSearch{w: a.w, worktree: made.tree.Path, targets: a.TargetFiles}
	secrets, err := search.inFiles(ctx, bases, work)
	if err != nil {
		return err
	}
	if len(secrets) > 0 {
		return fmt.Errorf("the agent left what may be a secret: %s; delete it, have git ignore it, or name it in target_files", text.FirstFew(secrets))
	}

	if len(work) == 0 && !concludesMerge {
		return g.Unstage(ctx, status.Staged)
	}
	g, hooks, err := a.withCommitHooks(ctx, g, made.tree, interrupted)
	if err != nil {
		return err
	}
	excluded := append(made.paths(), a.skippedFolders...)
	if err := g.Unstage(ctx, without(status.Staged, work)); err != nil {
		return err
	}
	if err := g.StageAll(ctx, append(excluded, status.Unnormalised...)); err != nil {
		return err
	}
	if hooks.Has(commitHooks...) {
		turn, err := waitToRunHooks(ctx, a.w)
		if err != nil {
			return err
		}
		defer turn.End()
	}
	if concludesMerge {
		err = g.ConcludeMerge(ctx, a.Message+"\nMerge "+a.PausedMerge.Branch+" into "+a.Branch+".\n")
	} else {
		_, err = g.CommitStaged(ctx, a.Message)
	}
	// Git exits with 1 when a hook refuses, and with 128 when it fails itself.
	if failed, ok := errors.AsType[*git.Error](err); ok && failed.Code == 1 && hooks.Has(commitHooks...) {
		return &hookRefusal{output: failed.Stderr, mayConcernMessage: hooks.Has("commit-msg")}
	}
	return err
}
