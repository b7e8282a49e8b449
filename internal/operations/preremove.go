package operations

import (
	"context"
	"fmt"
	"time"

	"github.com/activework/activework/internal/occupancy"
)

// beforeRemoval runs the pre_remove hook in a worktree that only a process
// could still keep, and then checks the worktree again.
func (v *view) beforeRemoval(ctx context.Context, r *removal, trunk string) error {
	w := v.w
	if r.tree == nil || r.missing || w.config.Commands.PreRemove == "" {
		return nil
	}
	// The hook may stop a server in a worktree that was asked for by name. A sweep leaves people's servers alone.
	vacant := *r
	if !r.swept {
		vacant.users = nil
	}
	if len(v.decide(&vacant, trunk).Keep) > 0 {
		return nil
	}
	site, err := w.siteOf(ctx, v, r.tree)
	if err != nil {
		return err
	}
	hookCtx := ctx
	if r.hurried {
		var cancel context.CancelFunc
		hookCtx, cancel = context.WithTimeoutCause(ctx, hookLimit, errHurried)
		defer cancel()
	}
	ran, err := w.runHook(hookCtx, preRemoveKey, site)
	if err != nil && (!r.forced && !r.hurried || ctx.Err() != nil) {
		return fmt.Errorf("%s stays: %w", r.name, err)
	} else if err != nil {
		w.log.Warn(err.Error() + "; removing " + r.name + " anyway")
	}
	if !ran {
		return nil
	}
	b, err := w.listBranches(ctx)
	if err != nil {
		return err
	}
	if v.inspect(ctx, r); b.tip(r.branch) != r.tip {
		v.examine(ctx, b, []*removal{r}, false)
	}
	v.awaitVacancy(ctx, r)
	return nil
}

// awaitVacancy gives the processes that a hook has signalled a moment to end.
func (v *view) awaitVacancy(ctx context.Context, r *removal) {
	for start := time.Now(); ; time.Sleep(25 * time.Millisecond) {
		if v.scan(ctx, []*removal{r}); len(occupancy.Others(r.users)) == 0 || time.Since(start) > time.Second {
			return
		}
	}
}
