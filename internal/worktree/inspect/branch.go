package inspect

import (
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// planBranch records in the intent whether the branch is deleted, and why that loses nothing. If the
// branch stays because it has not landed, planBranch returns the explanation.
func (r *Removal) planBranch(v *view.View, intent *journal.RemoveIntent) *result.Kept {
	intent.Branch = r.Branch
	intent.Tip = r.Tip
	intent.Record = r.BranchRecord
	startedHere := r.BranchRecord != nil && r.BranchRecord.Fork != ""
	switch {
	case r.keepsBranch():
		return nil
	case r.Verdict.State == landed.Landed:
		intent.Proof = r.Verdict.Proof
	case r.Verdict.State == landed.New && (startedHere || r.ForBranch == AlwaysDelete):
		intent.Proof = "no commits"
	case r.OnlyRemoteCommits:
		intent.Proof = "the remote has all of it"
	case r.ForBranch == AlwaysDelete:
		intent.Saved = append(intent.Saved, fmt.Sprintf("the branch %s at %s", r.Branch, text.ShortID(r.Tip)))
	default:
		return r.ExplainUnlandedBranch(v)
	}
	intent.DeleteBranch = true
	return nil
}

// ExplainUnlandedBranch explains why a branch that has not landed stays.
func (r *Removal) ExplainUnlandedBranch(v *view.View) *result.Kept {
	name := v.NameOfBranch(r.Branch)
	kept := &result.Kept{Branch: r.Branch}
	remove := problem.RunOn("rescue and delete it", "worktree-remove", name, "--delete-branch")
	switch r.Verdict.State {
	case landed.New:
		remove.Label = "delete it"
		kept.Reason = problem.NewBranch
		kept.Detail = "it has no commits, and was made by hand"
	case landed.Unverified:
		kept.Reason = problem.Unverified
		kept.Detail = fmt.Sprintf("cannot tell whether it has landed: %v", r.Verdict.Err)
	default:
		kept.Reason = problem.Unlanded
		kept.Detail = text.Count(r.Verdict.Ahead, "commit") + " not on trunk"
	}
	kept.Hints = []problem.Hint{remove}
	if !r.Fetched && r.Verdict.State != landed.New {
		kept.Hints = append(kept.Hints, problem.RunOn("if it merged on the remote", "worktree-remove", name, "--fetch"))
	}
	return kept
}

// explainClaimedBranch explains why a branch without a worktree stays, if a claim protects it. Otherwise it returns nil.
func (r *Removal) explainClaimedBranch(v *view.View) *result.Kept {
	if r.keepsBranch() || r.Lift.Claim {
		return nil
	}
	for _, claim := range v.ClaimsOnBranch(r.Branch) {
		if slices.ContainsFunc(r.Releases, claim.Same) {
			continue
		}
		hint := problem.Release("release it", claim.ID, claim.Owner)
		if claim.Tree != nil { // The claim's worktree is on another branch now, and a release would leave it unprotected.
			hint = problem.Again("delete it anyway", "worktree-remove", v.NameOfBranch(r.Branch), "--ignore-claim")
		}
		return &result.Kept{Branch: r.Branch, Reason: problem.Claimed, Detail: "claimed by " + guard.Holder(claim.Claim), Hints: []problem.Hint{hint}}
	}
	return nil
}
