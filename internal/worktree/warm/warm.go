// Package warm keeps the pool of spares at the configured size.
package warm

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/lease"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/create"
	"github.com/activework/activework/internal/worktree/hook"
	"github.com/activework/activework/internal/worktree/spare"
)

// Now fills the pool, and returns how many spares are ready. It tries again
// what has failed before, since the user may have mended it.
func Now(ctx context.Context, w *workspace.Workspace) (int, error) {
	if _, err := hook.Command(w, hook.Prepare, ""); err != nil && w.Config.Spares > 0 {
		skipped := problem.From(err)
		w.Log.Warn("skipped: "+skipped.Message, skipped.Hints...)
	}
	turn, err := awaitTurn(ctx, w)
	if err != nil {
		return 0, err
	}
	defer turn.End()
	if err := w.Spares().ForgetTrouble(); err != nil {
		return 0, err
	}
	return fill(ctx, w, "")
}

// Background fills the pool after a creation. Trusted is the prepare command
// that the creation trusted, or "".
func Background(ctx context.Context, w *workspace.Workspace, trusted string) error {
	// One process waits behind the one at work, and will see whatever is taken meanwhile. More would add nothing.
	next, err := lease.Try(filepath.Join(w.State.Dir, "spares-next.lock"))
	if next == nil {
		return err
	}
	turn, err := awaitTurn(ctx, w)
	next.Release()
	if err != nil {
		return err
	}
	defer turn.End()
	w, err = w.Begin(ctx) // The configuration may have changed during the wait.
	if err != nil {
		return err
	}
	_, err = fill(ctx, w, trusted)
	return err
}

// awaitTurn waits until nobody else is making or discarding spares.
func awaitTurn(ctx context.Context, w *workspace.Workspace) (*state.Turn, error) {
	defer w.Log.Progress("")
	return w.State.WaitTurn(ctx, state.SparesQueue, func() { w.Log.Progress("Waiting for the spare that is being made") })
}

// fill makes spares until there are enough, and stores why if it cannot.
func fill(ctx context.Context, w *workspace.Workspace, trusted string) (int, error) {
	pool := w.Spares()
	for made := 0; ; made++ {
		order, err := nextOrder(ctx, w, trusted)
		if err != nil {
			return 0, err
		}
		ready, err := weed(ctx, w, order)
		// Spares that are taken or spoilt as fast as they are made must not keep us going.
		if err != nil || ready == w.Config.Spares || made > w.Config.Spares {
			return ready, err
		}
		w.Log.Progress(fmt.Sprintf("Making spare %d of %d", ready+1, w.Config.Spares))
		err = pool.Make(ctx, order)
		w.Log.Progress("")
		if err := noteResult(ctx, w, order, err); err != nil {
			return ready, err
		}
	}
}

// nextOrder describes the spare that a new worktree from trunk could use.
func nextOrder(ctx context.Context, w *workspace.Workspace, trusted string) (spare.Order, error) {
	if w.Config.Spares == 0 {
		return spare.Order{}, w.Spares().ForgetTrouble()
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return spare.Order{}, err
	}
	start, err := branches.Start(ctx)
	if err != nil {
		return spare.Order{}, err
	}
	recipe, err := create.SpareRecipe(ctx, w, create.SpareFor{GitDir: w.Repo.Common, Commit: start.Commit, Trusted: trusted})
	prepare := func(ctx context.Context, s *spare.Spare) error { return create.PrepareSpare(ctx, w, s) }
	return spare.Order{Commit: start.Commit, Recipe: recipe, Prepare: prepare}, err
}

// weed discards the spares that are of no use for an order, or too many, and counts the rest.
func weed(ctx context.Context, w *workspace.Workspace, order spare.Order) (ready int, err error) {
	spares, err := w.Spares().List()
	if err != nil {
		return 0, err
	}
	for _, s := range spares {
		if ready < w.Config.Spares && s.Ready() && s.Fits(ctx, order.Commit, order.Recipe) && s.Intact() {
			ready++
			continue
		}
		if _, err := s.Discard(ctx); err != nil {
			w.Log.Warn(fmt.Sprintf("cannot delete the spare %s: %v", s.Path(), err))
		}
	}
	return ready, context.Cause(ctx)
}

// noteResult stores how the making of a spare went. It returns nil if the filling can go on.
func noteResult(ctx context.Context, w *workspace.Workspace, order spare.Order, err error) error {
	pool := w.Spares()
	unmovable, isUnmovable := errors.AsType[*spare.Unmovable](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case isUnmovable: // The next spares are plain checkouts, and each worktree runs the command itself.
		w.Log.Warn(unmovable.Error())
		return pool.NoteTrouble(spare.Trouble{Message: unmovable.Error(), Unmovable: order.Recipe.Prepare, Commit: order.Commit})
	case err != nil:
		return errors.Join(err, pool.NoteTrouble(spare.Trouble{Message: "the last spare could not be made: " + problem.Summary(err)}))
	case pool.KnownUnmovable(ctx, w.Config.Commands.Prepare, order.Commit):
		return nil
	}
	return pool.ForgetTrouble()
}
