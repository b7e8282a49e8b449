package remove

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/inspect"
)

// These limit how long a batch keeps the lock at a time. The unit is one plain removal. A removal with
// a rescue counts for more, because it needs several git calls.
const (
	maxWorkPerLock = 1000
	rescueWork     = 20
)

// Batch carries out removals whose facts have been gathered.
type Batch struct {
	View *view.View
	// Trunk names the branch whose worktree is never removed.
	Trunk  string
	DryRun bool
	// IgnoreHookFailure goes on after a failed pre_remove hook.
	IgnoreHookFailure bool
	// AfterSignal is set after a signal. The pre_remove hook then gets very little time, and its failure is ignored.
	AfterSignal bool
	// BeforeRemoval, if set, may change the worktree's files just before the removal. It is called after the
	// pre_remove hook, and only if the guards allow the removal. The batch must have a single worktree.
	BeforeRemoval func(context.Context) error
	// Outcome is what has been done so far.
	Outcome result.Outcome

	// refused is called for each worktree that the guards keep.
	refused func(*inspect.Removal, []guard.Reason)
}

// RunAndList removes what the guards allow. Each worktree that they keep gets one entry in Outcome.Kept.
func (b *Batch) RunAndList(ctx context.Context, removals ...*inspect.Removal) error {
	b.refused = func(removal *inspect.Removal, reasons []guard.Reason) {
		b.Outcome.Kept = append(b.Outcome.Kept, keptWithAllReasons(b.View, removal, reasons))
	}
	return b.run(ctx, removals)
}

// RunOrRefuse removes what the guards allow. Their refusal is an error, as is any failure.
func (b *Batch) RunOrRefuse(ctx context.Context, removals ...*inspect.Removal) (result.Outcome, error) {
	var refusal error
	b.refused = func(removal *inspect.Removal, reasons []guard.Reason) {
		for _, reason := range reasons {
			b.Outcome.Kept = append(b.Outcome.Kept, keptFor(removal, reason))
		}
		refusal = guard.Refusal(reasons)
	}
	err := b.run(ctx, removals)
	return b.Outcome, errors.Join(err, refusal, b.Outcome.Err())
}

// run asks the guards twice. The first check uses the gathered facts. The second is under the lock,
// and reads the claims, git's locks and the processes again.
func (b *Batch) run(ctx context.Context, removals []*inspect.Removal) error {
	w := b.View.Workspace
	allowed, err := b.firstCheck(ctx, removals)
	if err != nil {
		return err
	}
	unread := b.unreadMessages(allowed)
	defer b.reportDropped(unread)
	if b.DryRun {
		for _, permit := range b.finalCheck(b.View, allowed) {
			permit.Report(&b.Outcome, "")
		}
		return nil
	}
	isReview := func(removal *inspect.Removal) bool { return lineage.PullNumberIn(removal.Branch) != 0 }
	if slices.ContainsFunc(allowed, isReview) {
		if err := txn.SaveUnreadFromRecords(ctx, w); err != nil {
			return err
		}
	}
	w.Step("planned")
	defer w.Log.Progress("")
	for done := 0; done < len(allowed); {
		if len(allowed) > 1 {
			w.Log.Progress(fmt.Sprintf("Removing: %d of %d", done, len(allowed)))
		}
		portion := nextPortion(allowed[done:])
		err := txn.Change(ctx, w, func(ctx context.Context, tx *txn.Tx) error {
			current := inspect.Refresh(ctx, tx.View, portion)
			return tx.Remove(ctx, b.finalCheck(tx.View, current), &b.Outcome)
		})
		if err != nil {
			return err
		}
		done += len(portion)
	}
	return nil
}

// firstCheck runs the pre_remove hooks and ends the agents. It returns the removals that are worth taking the lock for.
func (b *Batch) firstCheck(ctx context.Context, removals []*inspect.Removal) ([]*inspect.Removal, error) {
	var allowed []*inspect.Removal
	for _, removal := range removals {
		err := b.runPreRemove(ctx, removal)
		if err == nil && ctx.Err() == nil {
			err = b.endAgents(ctx, removal)
		}
		if err != nil {
			b.Outcome.Fail(err)
			continue
		}
		if err := errors.Join(context.Cause(ctx), b.runBeforeRemoval(ctx, removal)); err != nil {
			return nil, err
		}
		if ruling := removal.Check(b.View, b.Trunk); ruling.Permit != nil {
			allowed = append(allowed, removal)
		} else {
			b.report(removal, ruling)
		}
	}
	return allowed, nil
}

// finalCheck returns the permits, and reports everything that stays.
func (b *Batch) finalCheck(v *view.View, removals []*inspect.Removal) []*inspect.Permit {
	var permits []*inspect.Permit
	for _, removal := range removals {
		ruling := removal.Check(v, b.Trunk)
		b.report(removal, ruling)
		if ruling.Permit != nil {
			permits = append(permits, ruling.Permit)
		}
	}
	return permits
}

func (b *Batch) report(removal *inspect.Removal, ruling inspect.Ruling) {
	if len(ruling.Keep) > 0 {
		b.refused(removal, ruling.Keep)
		return
	}
	for _, risk := range ruling.Overridden {
		b.View.Workspace.Log.Warn(risk + "; removing it anyway")
	}
	if ruling.KeptBranch != nil {
		b.Outcome.Kept = append(b.Outcome.Kept, *ruling.KeptBranch)
	}
}

// nextPortion returns the first removals, as many as may be done without releasing the lock.
func nextPortion(removals []*inspect.Removal) []*inspect.Removal {
	work := 0
	for i, removal := range removals {
		if work >= maxWorkPerLock {
			return removals[:i]
		}
		if removal.MayNeedRescue() {
			work += rescueWork
		} else if removal.Tree != nil {
			work++
		}
	}
	return removals
}
