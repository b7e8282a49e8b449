package operations

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/git"
	"github.com/activework/activework/internal/landed"
	"github.com/activework/activework/internal/operations/guard"
	"github.com/activework/activework/internal/problem"
)

// CleanupOptions adjust Cleanup.
type CleanupOptions struct {
	// Force discards dirty worktrees and unlanded branches, after a rescue.
	Force bool
	// All includes the worktrees and branches that we don't manage, where landed.
	All bool
	// WorktreesOnly leaves branches alone.
	WorktreesOnly bool
	// Stale, if not 0, releases the claims that have been idle for this long.
	Stale time.Duration
	// Purge drops every rescue made before this sweep.
	Purge         bool
	Fetch, DryRun bool
	// Earlier is what the same command has done already. It starts the outcome.
	Earlier Outcome
}

// Cleanup removes everything that is safe to remove, and reports the rest.
func (w *Workspace) Cleanup(ctx context.Context, opts CleanupOptions) (Outcome, error) {
	w.sweeping = true
	outcome := opts.Earlier
	v, tidied, err := w.settle(ctx, opts.DryRun)
	if outcome.Add(tidied); err != nil {
		return outcome, err
	}
	b, err := w.readBranches(ctx, opts.Fetch)
	if err != nil {
		return outcome, err
	}
	if opts.DryRun {
		if outcome.Husks, err = v.vacantHusks(ctx); err != nil {
			return outcome, err
		}
	}
	w.expireRescues(ctx, opts, &outcome)
	if v, err = v.releaseAbandoned(ctx, opts, &outcome); err != nil {
		return outcome, err
	}
	removals, err := v.planSweep(ctx, b, opts)
	if err != nil {
		return outcome, err
	}
	v.examine(ctx, b, removals, opts.DryRun)
	removals = slices.DeleteFunc(removals, func(r *removal) bool { return !v.inScope(r, &outcome) })
	e := execution{trunk: b.trunk, cause: "cleanup", dryRun: opts.DryRun, outcome: &outcome}
	if opts.Force {
		e.cause += " --force"
	}
	e.refused = func(r *removal, reasons []*problem.Error) {
		outcome.Kept = append(outcome.Kept, v.keptInSweep(r, reasons))
	}
	if err := v.execute(ctx, e, removals); err != nil {
		return outcome, err
	}
	if !opts.DryRun {
		outcome.Failures = append(outcome.Failures, v.forgetDeletedBranches(ctx, b)...)
	}
	return outcome, outcome.Err()
}

func (v *view) planSweep(ctx context.Context, b *branches, opts CleanupOptions) ([]*removal, error) {
	var removals []*removal
	discardable := func(branch string) bool { return opts.Force && v.managedBranch(ctx, branch) }
	for _, t := range v.trees {
		if branch := t.workBranch(); (opts.All || v.managed(t)) && !t.record().Scratch && (branch != b.trunk || branch == "") {
			removals = append(removals, &removal{
				name: v.nameOf(t), tree: t, swept: true, lift: guard.Overrides{Work: opts.Force}, forced: opts.Force, uninspected: len(t.held) > 0,
				discardBranch: discardable(branch), spareBranch: opts.WorktreesOnly,
			})
		}
	}
	if opts.WorktreesOnly {
		return removals, nil
	}
	users, err := branchUsers(v.registry())
	for _, name := range b.local() {
		if _, used := users[name]; !used && len(v.claimsOn(name)) == 0 && !b.protected(name) && (opts.All || v.managedBranch(ctx, name)) {
			removals = append(removals, &removal{name: name, branch: name, discardBranch: discardable(name)})
		}
	}
	return removals, err
}

// inScope reports whether the sweep may go on to the guards with a worktree.
// If not, it says why in outcome.
func (v *view) inScope(r *removal, outcome *Outcome) bool {
	t := r.tree
	if t == nil {
		return true
	}
	kept := Kept{Name: r.name, Worktree: t.Path, Branch: r.branch, Hints: []problem.Hint{problem.Run("remove it", "worktree-remove", r.name)}}
	byHand := t.record().Created.IsZero()
	link, _ := v.link(t)
	switch {
	case len(t.held) > 0 || link == git.Broken || t.foreignLock():
		return true // The guards have the better reason.
	case t == v.here() || v.w.standsIn(t.Path):
		kept.Reason, kept.Detail = guard.InUse, "you are in it"
	case r.missing && !v.managed(t):
		kept.Reason, kept.Detail = guard.Missing, "its folder is gone, or not mounted"
	case !byHand || r.verdict.State == landed.Landed || r.missing:
		return true
	case r.verdict.State == landed.New:
		kept.Reason, kept.Detail = guard.New, "it was made by hand and has no commits yet"
	case v.managed(t):
		return true
	case r.tip == "" || r.verdict.State == landed.Unverified && r.verdict.Err == nil:
		kept.Reason, kept.Detail = guard.Unlanded, "it was made by hand, and is detached or on a protected branch"
	default:
		branch := v.keptBranch(r)
		kept.Reason, kept.Detail = branch.Reason, "it was made by hand: "+branch.Detail
	}
	if r.contents != nil && len(guard.Check(guard.Facts{Contents: r.contents}, guard.Overrides{}).Keep) > 0 {
		kept.Hints[0].Args = append(kept.Hints[0].Args, "--discard")
	}
	outcome.Kept = append(outcome.Kept, kept)
	return false
}

// keptInSweep lists a worktree once, with the one command that removes it.
func (v *view) keptInSweep(r *removal, reasons []*problem.Error) Kept {
	kept := r.kept(reasons[0])
	var details []string
	for _, reason := range reasons {
		message, _, _ := strings.Cut(reason.Message, " - ")
		details = append(details, strings.TrimPrefix(message, "Worktree "))
	}
	kept.Detail = strings.Join(details, "; ")
	has := func(code string) bool {
		return slices.ContainsFunc(reasons, func(reason *problem.Error) bool { return string(reason.Code) == code })
	}
	last := kept.Hints[len(kept.Hints)-1]
	switch {
	case kept.Reason == guard.Claimed:
		h := r.tree.held[0]
		kept.Detail = "claimed by " + guard.Holder(h.Claim)
		last = problem.Run("when it is done", "release-and-cleanup", h.ID)
		if r.verdict.State == landed.Landed {
			kept.Detail += " (" + r.verdict.Proof + ")"
			if last.Label = "it has landed; release and remove it"; r.swept {
				last = problem.Run("it has landed; release it", "release", h.ID)
			}
		}
		if v.w.foreign(v, h) {
			last.Args = append(last.Args, "--force")
		}
	case last.Command == "worktree-remove" && len(last.Args) > 1 && has(guard.InUse):
		last = problem.Run("remove it anyway", "worktree-remove", r.name, "--force")
	}
	last.Label = strings.TrimPrefix(last.Label, "or ")
	kept.Hints = []problem.Hint{last}
	return kept
}
