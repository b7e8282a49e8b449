package swap

import "context"

// SavePlan saves the rewind's plan, if the checkout is still as it was read. ResumeRewind then applies the plan.
// It is for a change of two checkouts, whose plans must both be saved before either checkout changes.
func (r *Rewind) SavePlan(ctx context.Context) error {
	if err := r.present.CheckUnchanged(ctx); err != nil {
		return err
	}
	return planFormat.Save(planPath(r.plan.Admin), *r.plan)
}
