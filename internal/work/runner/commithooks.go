package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/git"
)

// errInterruptedBeforeCommit means that a signal came before the commit. There is no time for git's commit hooks, so the
// next run commits the work.
var errInterruptedBeforeCommit = errors.New("finished, but interrupted before its commit")

// commitHooks are the events at which a hook can refuse a commit.
var commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg"}

// hookRefusal is a commit that one of git's hooks has refused.
type hookRefusal struct {
	output string
	// mayConcernMessage is set if there is a commit-msg hook, so that the fault may be in the message.
	mayConcernMessage bool
}

func (e *hookRefusal) Error() string {
	message := fmt.Sprintf("a commit hook refused them: %.400s", lastLinesJoined(e.output))
	return strings.TrimSuffix(message, ": ")
}

// withCommitHooks returns the Git to commit with. Hooks do not run on unread code, or after a signal. In those
// cases it allows the commit only if the repository has no commit hook.
func (a *attempt) withCommitHooks(ctx context.Context, g git.Git, tree *view.Tree, interrupted bool) (git.Git, git.Hooks, error) {
	hooks, err := g.Hooks(ctx)
	if err == nil && !disk.Exists(hooks.Dir()) { // A relative core.hooksPath may lead to a folder that only the main checkout has.
		hooks, err = a.w.Repo.Hooks(ctx)
	}
	if err != nil {
		return g, hooks, err
	}
	unread, err := lineage.CheckoutHasUnread(ctx, a.w, tree.Path)
	switch {
	case err != nil:
		return g, hooks, err
	case !unread && !interrupted:
		return g.WithHooksOf(hooks), hooks, nil
	case !hooks.Has(commitHooks...):
		return g.WithoutHooks(), hooks, nil
	case interrupted:
		return g, hooks, errInterruptedBeforeCommit
	}
	a.log.Info("git's commit hooks do not run on unread code", lineage.VouchFor(a.ID))
	return g, hooks, lineage.RefuseUnread(a.Branch, "git's commit hooks were not run", lineage.VouchFor(a.ID))
}

func waitToRunHooks(ctx context.Context, w *workspace.Workspace) (*state.Turn, error) {
	return w.State.WaitTurn(ctx, state.CommitQueue, func() { w.Log.Info("waiting for another task's commit hooks") })
}
