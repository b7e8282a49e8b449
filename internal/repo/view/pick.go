package view

import (
	"slices"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/sys/problem"
)

// Pick is Find for a name that may be left out. With nothing to choose from,
// it returns the zero Target.
func (v *View) Pick(name, command string) (Target, error) {
	w := v.Workspace
	if name != "" {
		return v.Find(name, command)
	}
	if w.DefaultName != "" {
		w.Log.Info("Using " + w.DefaultName + " (from BRANCH)")
		return v.Find(w.DefaultName, command)
	}
	if w.Husk != "" {
		return Target{}, nil // The caller's worktree is gone, and they mean no other.
	}
	target, why := v.guess(command)
	if !target.Found() {
		return Target{}, v.listCandidates(command)
	}
	w.Log.Info("Using " + target.Name + " (" + why + ")")
	return target, nil
}

// CallersCheckout returns the checkout that the caller is in, the main one
// included. It is nil in a husk, and in a bare repository's git directory.
func (v *View) CallersCheckout() *Tree {
	if here := v.Here(); here != nil || v.Workspace.Husk != "" {
		return here
	}
	return v.Main
}

func (v *View) guess(command string) (target Target, why string) {
	w := v.Workspace
	if here := v.Here(); here != nil {
		return v.TargetOf(here), "the worktree you are in"
	}
	if own := v.ClaimsOf(w.Owner); w.ExplicitOwner != "" && len(own) == 1 {
		return Target{Name: own[0].ID, Tree: own[0].Tree, Claims: own}, "the only claim of " + w.Owner
	}
	if managed := Select(v.Trees, v.Managed); len(managed) == 1 && v.workedAlone(managed[0]) {
		return v.TargetOf(managed[0]), "the only managed worktree"
	}
	if main := v.Main; command == "release" && main != nil && len(main.Claims) == 1 && v.workedAlone(main) {
		return Target{Name: main.Claims[0].ID, Tree: main, Claims: main.Claims}, "the claim on this checkout"
	}
	return Target{}, ""
}

// workedAlone reports whether only the caller can have worked in the worktree. Agents
// often share an account, so any sign of a second claim makes the answer no.
func (v *View) workedAlone(tree *Tree) bool {
	isCaller := func(owner string) bool { return owner == "" || v.IsCallerName(owner) }
	ownClaims := min(len(tree.Claims), 1)
	if tree.Record().Overlapped || len(v.Claims) > ownClaims {
		return false
	}
	if ownClaims == 0 {
		return isCaller(tree.Record().Owner)
	}
	claim := tree.Claims[0]
	// Another tool's release leaves no mark in our record, only in the history.
	overlapped := slices.ContainsFunc(v.File.Completed(), func(done claimfile.Completion) bool {
		return !done.Unlocked && done.ID != claim.ID && !done.At.Before(claim.ClaimedAt)
	})
	return isCaller(claim.Owner) && !overlapped
}

// listCandidates returns an error that lists what the caller may have meant, or
// nil if there is nothing.
func (v *View) listCandidates(command string) error {
	doubt := problem.New(problem.Usage, problem.Ambiguous, "cannot tell which one you mean: name it")
	for _, claim := range v.Claims {
		doubt.Hint(problem.RunOn("claimed by "+claim.Owner, command, claim.ID))
	}
	for _, tree := range v.Trees {
		if len(tree.Claims) == 0 && v.Managed(tree) {
			doubt.Hint(problem.RunOn("unclaimed", command, v.NameOf(tree)))
		}
	}
	if len(doubt.Hints) == 0 {
		return nil
	}
	return doubt
}
