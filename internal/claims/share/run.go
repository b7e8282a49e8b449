package share

import (
	"context"
	"errors"

	"github.com/activework/activework/internal/repo/workspace"
)

// Run is one run of work --push. Nothing else pushes a task's branch.
type Run struct {
	ID string
	// Tasks lists the tasks whose branches it pushes once they are finished.
	Tasks []string
}

// Push publishes what has changed here, with the run's finished branches. If some branches were not
// pushed, the error wraps a SkippedBranches.
func (r Run) Push(ctx context.Context, w *workspace.Workspace) error {
	return r.withOutbox(ctx, w, func(x *exchange, box *outbox) error {
		skipped, err := x.pushBranches(ctx, r, box)
		if err == nil {
			err = x.run(ctx)
		}
		if len(skipped) > 0 {
			return errors.Join(err, skipped)
		}
		return err
	})
}

// Ask asks the remote for the run's next claim, in one push with its finished branches.
func (r Run) Ask(ctx context.Context, w *workspace.Workspace, want Want) (*Reservation, error) {
	return ask(w, want, func(ours *request) error {
		return r.withOutbox(ctx, w, func(x *exchange, box *outbox) error {
			// Push even if the claim is already granted: the task may depend on an unpushed branch.
			if answered, err := ours.reload(); err != nil || answered && !ours.Answer.Granted {
				return err
			}
			if _, err := x.pushBranches(ctx, r, box); err != nil {
				return err
			}
			return x.run(ctx)
		})
	})
}

// withOutbox is withTurn, but also waits until no other task of this run is pushing branches.
func (r Run) withOutbox(ctx context.Context, w *workspace.Workspace, do func(*exchange, *outbox) error) error {
	return withTurn(ctx, w, func(x *exchange) error {
		box, err := x.openOutbox(ctx, r.ID)
		if err != nil {
			return err
		}
		defer box.close()
		return do(x, box)
	})
}
