package swap

import "context"

// Commit saves the rewind's plan, if the checkout is still as it was read. ResumeRewind then carries the plan out.
// It is for a change of two checkouts, whose plans must both be on record before either checkout changes.
func (r *Rewind) Commit(ctx context.Context) error {
	if err := r.present.CheckUnchanged(ctx); err != nil {
		return err
	}
	return planFormat.Save(planPath(r.plan.Admin), *r.plan)
}
