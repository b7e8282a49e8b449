// Package warm keeps the pool of spares at the configured size, and empties it for cleanup --purge.
//
// Start reading at fill, which both Now and Background call. The spares themselves are in the package spare.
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

// Now fills the pool, and returns how many spares are ready. It forgets any earlier failure, since the
// user may have fixed the cause.
func Now(ctx context.Context, w *workspace.Workspace) (int, error) {
	if _, err := hook.Command(w, hook.Prepare, ""); err != nil && w.Config.Spares > 0 {
		skipped := problem.From(err)
		w.Log.Warn("skipped: "+skipped.Message, skipped.Hints...)
	}
	turn, err := waitTurn(ctx, w)
	if err != nil {
		return 0, err
	}
	defer turn.End()
	if err := w.Spares().ForgetFailure(); err != nil {
		return 0, err
	}
	return fill(ctx, w, "")
}

// Background fills the pool after a worktree was created. Trusted is the prepare command that was
// trusted for that creation, or "".
func Background(ctx context.Context, w *workspace.Workspace, trusted string) error {
	// At most one process waits behind the one that is filling the pool. It will replace every spare that
	// is taken meanwhile, so a second waiter would have nothing to do.
	next, err := lease.Try(filepath.Join(w.State.Dir, "spares-next.lock"))
	if next == nil {
		return err
	}
	turn, err := waitTurn(ctx, w)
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

// waitTurn waits until nobody else is making or discarding spares.
func waitTurn(ctx context.Context, w *workspace.Workspace) (*state.Turn, error) {
	defer w.Log.Progress("")
	return w.State.WaitTurn(ctx, state.SparesQueue, func() { w.Log.Progress("Waiting for the spare that is being made") })
}

// fill makes spares until there are enough. If that fails, it stores the reason.
func fill(ctx context.Context, w *workspace.Workspace, trusted string) (int, error) {
	pool := w.Spares()
	for made := 0; ; made++ {
		order, err := nextOrder(ctx, w, trusted)
		if err != nil {
			return 0, err
		}
		ready, err := discardUnusable(ctx, w, order)
		// Give up in the end if spares are taken or changed as fast as we make them.
		if err != nil || ready == w.Config.Spares || made > w.Config.Spares {
			return ready, err
		}
		w.Log.Progress(fmt.Sprintf("Making spare %d of %d", ready+1, w.Config.Spares))
		err = pool.Make(ctx, order)
		w.Log.Progress("")
		if err := recordOutcome(ctx, w, order, err); err != nil {
			return ready, err
		}
	}
}

// nextOrder describes the spare that a new worktree from trunk could use.
func nextOrder(ctx context.Context, w *workspace.Workspace, trusted string) (spare.Order, error) {
	if w.Config.Spares == 0 {
		return spare.Order{}, w.Spares().ForgetFailure()
	}
	branches, err := trunk.List(ctx, w)
	if err != nil {
		return spare.Order{}, err
	}
	start, err := branches.Start(ctx)
	if err != nil {
		return spare.Order{}, err
	}
	recipe, err := create.SpareRecipe(ctx, w, create.SpareTarget{GitDir: w.Repo.Common, Commit: start.Commit, TrustedPrepare: trusted})
	prepare := func(ctx context.Context, s *spare.Spare) error { return create.PrepareSpare(ctx, w, s) }
	return spare.Order{Commit: start.Commit, Recipe: recipe, Prepare: prepare}, err
}

// discardUnusable discards the spares that do not fit the order, and any beyond the configured number. It counts the rest.
func discardUnusable(ctx context.Context, w *workspace.Workspace, order spare.Order) (ready int, err error) {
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

// recordOutcome stores or clears the last failure after an attempt to make a spare. It returns nil if fill can go on.
func recordOutcome(ctx context.Context, w *workspace.Workspace, order spare.Order, err error) error {
	pool := w.Spares()
	unmovable, isUnmovable := errors.AsType[*spare.Unmovable](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case isUnmovable: // The next spares are plain checkouts, and each worktree runs the command itself.
		w.Log.Warn(unmovable.Error())
		return pool.SaveFailure(spare.Failure{Message: unmovable.Error(), Unmovable: order.Recipe.Prepare, Commit: order.Commit})
	case err != nil:
		return errors.Join(err, pool.SaveFailure(spare.Failure{Message: "the last spare could not be made: " + problem.Summary(err)}))
	case pool.KnownUnmovable(ctx, w.Config.Commands.Prepare, order.Commit):
		return nil
	}
	return pool.ForgetFailure()
}
