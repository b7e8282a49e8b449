package operations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/activework/activework/internal/occupancy"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
	"github.com/activework/activework/internal/rescue"
	"github.com/activework/activework/internal/state"
	"github.com/activework/activework/internal/text"
)

var errChanged = errors.New("it changed while it was being checked")

// batchWork bounds the work done in one hold of the lock, counted in plain
// removals. A rescue takes several git calls, and so counts for more.
const batchWork, rescueWork = 1000, 20

// execution carries out planned removals.
type execution struct {
	trunk  string
	cause  string
	dryRun bool
	// refused is told of a worktree that the guards keep.
	refused func(r *removal, reasons []*problem.Error)
	outcome *Outcome
}

// execute removes what the guards allow. They are asked twice: on the plan's
// facts, and under the lock, on fresh claims, locks and processes.
func (v *view) execute(ctx context.Context, e execution, removals []*removal) error {
	w := v.w
	var allowed []*removal
	for _, r := range removals {
		if !e.dryRun {
			if err := v.beforeRemoval(ctx, r, e.trunk); err != nil {
				e.outcome.Failures = append(e.outcome.Failures, err)
				continue
			}
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if d := v.admit(e, r, e.dryRun); d != nil && e.dryRun {
			d.report(e.outcome)
		} else if d != nil {
			allowed = append(allowed, r)
		}
	}
	w.step("planned")
	defer w.log.Progress("")
	for total := len(allowed); len(allowed) > 0; {
		size, work := 0, 0
		for ; size < len(allowed) && work < batchWork; size++ {
			if r := allowed[size]; r.discardBranch || r.contents != nil && len(r.contents.Unique()) > 0 {
				work += rescueWork
			} else if r.tree != nil {
				work++
			}
		}
		if total > 1 {
			w.log.Progress(fmt.Sprintf("Removing: %d of %d", total-len(allowed), total))
		}
		if err := w.change(ctx, func(tx *tx) error { return tx.recheckAndRemove(context.WithoutCancel(ctx), e, allowed[:size]) }); err != nil {
			return err
		}
		allowed = allowed[size:]
	}
	return nil
}

func (tx *tx) recheckAndRemove(ctx context.Context, e execution, removals []*removal) error {
	e.outcome.Add(tx.tidied)
	removals = slices.DeleteFunc(slices.Clone(removals), func(r *removal) bool {
		if r.tree == nil {
			return false
		}
		before := r.tree
		if r.tree = tx.byPath[before.Path]; r.tree == nil {
			return true // Another command has removed it.
		}
		now := r.tree
		if now.Admin != before.Admin || now.Branch != before.Branch || now.Detached != before.Detached || !now.record().Created.Equal(before.record().Created) {
			r.err = errChanged
		}
		return false
	})
	tx.scan(ctx, removals)
	var departures []*departure
	for _, r := range removals {
		if d := tx.admit(e, r, true); d != nil {
			departures = append(departures, d)
		}
	}
	return tx.depart(ctx, departures, e.outcome)
}

// admit returns what is to be done for a removal, or nil if nothing is. It
// reports what stays: at once for a refusal, and otherwise on the final asking.
func (v *view) admit(e execution, r *removal, final bool) *departure {
	d := &departure{Manifest: v.manifest(r.name, e.cause), Commit: r.commit}
	d.Kind, d.Branch, d.Tip, d.Managed = rescue.Branch, r.branch, r.tip, r.ours
	ending := r.releases
	if t := r.tree; t != nil {
		t.record() // Read now, to compare under the lock.
		decision := v.decide(r, e.trunk)
		if len(decision.Keep) > 0 {
			e.refused(r, decision.Keep)
			return nil
		}
		if final {
			for _, risk := range decision.Lifted {
				v.w.log.Warn(risk + "; removing it anyway")
			}
		}
		d.Kind, d.Path, d.Admin, d.Head, d.Missing, d.Detached = rescue.Worktree, t.Path, t.Admin, r.contents.Head, r.missing, t.Branch == ""
		d.Saved, d.standing, ending = r.contents.Unique(), occupancy.Standing(t.Path, r.users), t.held
		d.callerInside = slices.ContainsFunc(r.users, func(p occupancy.Process) bool { return p.Caller && p.Cwd != "" })
	}
	for _, h := range ending {
		if slices.ContainsFunc(v.byID[h.ID], h.same) {
			d.Claims = append(d.Claims, h.ID)
		}
	}
	if h := v.branchClaim(r); h != nil {
		e.outcome.Kept = append(e.outcome.Kept, Kept{
			Name: r.name, Branch: r.branch, Reason: guard.Claimed, Detail: "claimed by " + guard.Holder(h.Claim),
			Hints: []problem.Hint{problem.Run("release it", "release", h.ID)},
		})
		return nil
	}
	var kept *Kept
	if d.DeleteBranch, d.Proof, kept = v.branchFate(r); d.DeleteBranch && d.Proof == "" {
		d.Saved = append(d.Saved, fmt.Sprintf("the branch %s at %s", r.branch, text.Short(r.tip)))
	}
	idle := r.tree == nil && !d.DeleteBranch && len(d.Claims) == 0
	if kept != nil && (final || idle) {
		e.outcome.Kept = append(e.outcome.Kept, *kept)
	}
	if idle {
		return nil
	}
	return d
}

// branchClaim returns a claim that keeps a branch which has no worktree, or nil.
func (v *view) branchClaim(r *removal) *held {
	if r.tree != nil || r.spareBranch || r.lift.Claim {
		return nil
	}
	for _, h := range v.claimsOn(r.branch) {
		if !slices.ContainsFunc(r.releases, h.same) {
			return h
		}
	}
	return nil
}

func (v *view) manifest(name, cause string) rescue.Manifest {
	return rescue.Manifest{ID: state.NewID(), Name: name, At: time.Now().UTC(), Cause: cause, Root: v.w.repo.Root}
}
