package create

import (
	"context"
	"errors"
	"fmt"

	"github.com/activework/activework/internal/journal"
	"github.com/activework/activework/internal/workspace"
)

// Populate checks out the files of a worktree that was just registered, and
// copies the included ones. It runs outside the lock.
func Populate(ctx context.Context, w *workspace.Workspace, intent *journal.CreateIntent) error {
	w.Step("claimed")
	g, done := workspace.Interruptible(ctx, w.Repo.In(intent.Path))
	defer done()
	if err := g.Populate(ctx); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	w.Step("checked out")
	if err := g.PostCheckout(ctx, intent.Head); err != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	if err := copyIncluded(ctx, w, intent.Path); err != nil {
		return fmt.Errorf("copy the files that %s selects: %w", includeFile, err)
	}
	return context.Cause(ctx)
}
