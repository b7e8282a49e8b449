package operations

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
)

// RemoveOptions adjust Remove.
type RemoveOptions struct {
	// Force lifts every guard that can be lifted. Discard and IgnoreClaim lift one each.
	Force, Discard, IgnoreClaim bool
	DeleteBranch, KeepBranch    bool
	Fetch, DryRun               bool
	// Release, if set, ends the caller's claim together with the removal.
	Release *ReleaseOptions
	// Cause is recorded in a rescue, in place of the command's name.
	Cause string

	// landed is a proof that the branch has landed, valid while it is at landedTip.
	landed, landedTip string
	// brief lists a kept worktree once, as a sweep does.
	brief bool
}

// Remove takes away one worktree, and its branch if that is safe. It works on
// a branch whose worktree is gone, too. If a guard refuses, nothing changes.
func (w *Workspace) Remove(ctx context.Context, name string, opts RemoveOptions) (outcome Outcome, err error) {
	command := "worktree-remove"
	if opts.Release != nil {
		command = "release-and-cleanup"
	}
	if opts.DeleteBranch && opts.KeepBranch {
		return outcome, problem.New(problem.Usage, problem.BadUsage, "--delete-branch and --keep-branch contradict each other: give one")
	}
	v, _, err := w.settle(ctx, opts.DryRun)
	if err != nil {
		return outcome, err
	}
	picked, err := v.pick(name, command)
	if err != nil {
		return outcome, err
	}
	b, err := w.readBranches(ctx, opts.Fetch)
	if err != nil {
		return outcome, err
	}
	r, err := v.planRemove(ctx, b, picked, opts)
	if r == nil || err != nil {
		return outcome, err
	}
	v.examine(ctx, b, []*removal{r}, opts.DryRun)
	if opts.landed != "" && r.tip == opts.landedTip {
		r.verdict = landed.Verdict{State: landed.Landed, Proof: opts.landed}
	}
	var refusal error
	e := execution{trunk: b.trunk, cause: opts.cause(command), dryRun: opts.DryRun, outcome: &outcome}
	e.refused = func(r *removal, reasons []*problem.Error) {
		for _, reason := range reasons {
			outcome.Kept = append(outcome.Kept, r.kept(reason))
			retarget(reason.Hints, command)
		}
		if refusal = problem.Join(reasons); opts.brief {
			outcome.Kept = []Kept{v.keptInSweep(r, reasons)}
		}
	}
	if err := v.execute(ctx, e, []*removal{r}); err != nil || refusal == nil {
		return outcome, alsoFailed(err, outcome.Err())
	}
	return outcome, refusal
}

func (o RemoveOptions) cause(command string) string {
	switch {
	case o.Cause != "":
		return o.Cause
	case o.Force:
		return command + " --force"
	case o.Discard:
		return command + " --discard"
	case o.DeleteBranch:
		return command + " --delete-branch"
	}
	return command
}

// retarget makes the hints repeat the command that the caller used.
func retarget(hints []problem.Hint, command string) {
	for i, hint := range hints {
		if hint.Command == "worktree-remove" && len(hint.Args) > 1 {
			hints[i].Command = command
		}
	}
}

func (r *removal) kept(reason *problem.Error) Kept {
	return Kept{Name: r.name, Worktree: r.tree.Path, Branch: r.branch, Reason: string(reason.Code), Detail: reason.Message, Hints: reason.Hints}
}

// planRemove returns nil if there is nothing to do.
func (v *view) planRemove(ctx context.Context, b *branches, picked target, opts RemoveOptions) (*removal, error) {
	w := v.w
	r := &removal{
		name: picked.name, tree: picked.tree, byName: true, forced: opts.Force, discardBranch: opts.DeleteBranch, spareBranch: opts.KeepBranch,
		lift: guard.Overrides{Claim: opts.Force || opts.IgnoreClaim, InUse: opts.Force, Work: opts.Force || opts.Discard},
	}
	if r.tree == nil {
		r.branch = b.branchOf(picked)
	}
	if r.tree == nil && len(picked.held) == 0 && r.branch != "" && (opts.DeleteBranch || opts.Release == nil) && b.protected(r.branch) {
		return nil, problem.New(problem.Refused, guard.Locked, "The branch %s is protected, so it is never deleted", r.branch)
	}
	if opts.DeleteBranch && r.tree != nil && r.tree.Branch != "" && b.protected(r.tree.Branch) {
		w.log.Warn("the branch " + r.tree.Branch + " is protected, so it stays")
	}
	if opts.Release == nil {
		return r, v.planUnclaimed(r, picked)
	}
	if !picked.found() && r.branch == "" {
		return nil, nil
	}
	if err := v.checkRelease(picked.held, r.lift.Claim, "release-and-cleanup"); err != nil {
		return nil, err
	}
	// Force shows as a lifted guard, and so as a warning, only for someone else's claim.
	r.releases = slices.DeleteFunc(slices.Clone(picked.held), func(h *held) bool { return r.tree != nil && !r.tree.Main && w.foreign(v, h) })
	if r.tree != nil && r.tree.Main && len(picked.held) > 0 {
		r.tree = nil // The claim ends; the main checkout stays.
	}
	var err error
	if r.commit, err = w.commitToRecord(ctx, opts.Release.Commit); err == nil && opts.Release.Validate && !opts.DryRun {
		err = w.validate(ctx, v, picked)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// planUnclaimed checks a plain removal whose worktree is already gone.
func (v *view) planUnclaimed(r *removal, picked target) error {
	switch {
	case r.tree != nil:
		return nil
	case len(picked.held) > 0 && !r.lift.Claim:
		h := picked.held[0]
		return problem.New(problem.Refused, guard.Claimed, "Claim %s is active, but has no worktree - release claim first", h.ID).
			Detail("owner", guard.Holder(h.Claim)).Hint(problem.Run("release it", "release-and-cleanup", h.ID))
	case len(picked.held) == 0 && r.branch == "":
		return notFound(picked.name)
	}
	r.releases = picked.held
	return nil
}

// branchOf returns the local branch that goes by the target's name, or "".
func (b *branches) branchOf(picked target) string {
	names := []string{picked.name, b.w.branchFor(picked.name)}
	if len(picked.held) > 0 && picked.held[0].Branch != "" {
		names = []string{picked.held[0].Branch}
	}
	for _, name := range names {
		if picked.name != "" && b.tip(name) != "" {
			return name
		}
	}
	return ""
}
