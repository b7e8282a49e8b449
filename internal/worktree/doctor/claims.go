package doctor

import (
	"context"
	"maps"
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// checkLocks compares the claims with the git locks that mirror them.
func (d *diagnosis) checkLocks(context.Context) error {
	for _, tree := range d.Trees {
		switch {
		case d.UnfinishedAt(tree.Path) != nil:
		case len(tree.Claims) > 0 && !tree.Claims[0].InFile():
			claim := tree.Claims[0]
			d.problem(ClaimLost, "Claim %s is in its worktree's lock, but not in the claims file", claim.ID).
				hint(problem.RunOn("or, if it is over", "release", claim.ID)).
				fixedBy(rewriteClaim(claim))
		case tree.NeedsLock() && tree.Mirror == nil:
			d.problem(LockMissing, "Claim %s has no git lock, so plain git could remove its worktree", tree.Claims[0].ID).fixedBy(anyTransaction)
		case tree.HasStaleLock():
			d.problem(LockStale, "Worktree %s still has the git lock of a released claim", d.NameOf(tree)).fixedBy(anyTransaction)
		}
	}
	return nil
}

// rewriteClaim writes a claim to the file, with the path that its worktree has.
func rewriteClaim(claim *view.Claim) fix {
	return func(_ context.Context, tx *txn.Tx) error {
		claim.Path = claim.Tree.Path
		tx.RewriteClaim(claim)
		return nil
	}
}

func (d *diagnosis) checkClaims(context.Context) error {
	w := d.Workspace
	for _, claim := range d.Claims {
		switch sameID := d.ClaimsWithID(claim.ID); {
		case claim.Doubt != "":
			d.problem(ClaimUnclear, "Claim %s in %s is unclear: %s", claim.ID, claim.Source(), claim.Doubt).
				hint(problem.RunOn("correct it, or if it is over", "release", claim.ID))
		case claim.Path != "" && claim.Tree == nil:
			d.problem(NoWorktree, "Claim %s names %s, which is not a worktree", claim.ID, claim.Path).
				hint(problem.RunOn("if it is over", "release", claim.ID))
		case claim.Path != "" && !disk.Within(claim.Tree.Path, disk.Real(disk.Expand(w.Repo.Root, claim.Path))):
			d.problem(ClaimPath, "Claim %s names %s, but its worktree is at %s", claim.ID, claim.Path, claim.Tree.Path).fixedBy(rewriteClaim(claim))
		case len(sameID) > 1 && sameID[0] == claim:
			d.problem(Duplicate, "%d claims have the id %s: rename all but one in %s", len(sameID), claim.ID, claim.Source())
		case claim.Dead():
			d.note(HolderDead, "The process of claim %s has ended", claim.ID).hint(problem.Run("release it", "cleanup"))
		}
	}
	return nil
}

// checkClaimsFile looks for claims in a second claims file, and checks how git sees the first.
func (d *diagnosis) checkClaimsFile(ctx context.Context) error {
	store := d.Workspace.Claims
	elsewhere := map[string]int{}
	for _, claim := range d.Claims {
		if claim.InFile() && claim.Source() != store.Path() {
			elsewhere[claim.Source()]++
		}
	}
	for _, path := range slices.Sorted(maps.Keys(elsewhere)) {
		d.note(Shadowed, "%s has %s too. Those count, but new ones go into %s", path, text.Count(elsewhere[path], "claim"), store.Path())
	}
	seen, err := store.Visibility(ctx)
	if err != nil {
		return err
	}
	reconcile := func(ctx context.Context, _ *txn.Tx) error { return store.Reconcile(ctx) }
	d.checkHiding(seen, d.Workspace.Repo.Root, reconcile)
	return nil
}

// checkHiding checks that a tracked claims file is hidden from git while it has live claims, and only then.
func (d *diagnosis) checkHiding(seen claimfile.Visibility, root string, reconcile fix) {
	switch {
	case seen.Hidden && !seen.Live:
		d.problem(SkipWorktree, "%s is still marked %s, though it has no live claims", seen.Rel, seen.Bit).fixedBy(reconcile)
	case seen.Live && !seen.Hidden:
		d.problem(SkipWorktree, "%s holds live claims and could be committed", seen.Rel).fixedBy(reconcile)
	case seen.Hidden:
		d.note(SkipWorktree, "%s is marked %s to keep live claims out of commits, so git refuses a pull or switch that changes it. "+
			"That ends when all claims are released. To pull before then:", seen.Rel, seen.Bit).hint(
			problem.Shell("unmark it", "git", "-C", root, "update-index", "--no-"+seen.Bit, seen.Rel),
			problem.Shell("reset it", "git", "-C", root, "checkout", "--", seen.Rel),
			problem.Run("pull, then rebuild claims from locks", "doctor", "--fix"))
	}
}
