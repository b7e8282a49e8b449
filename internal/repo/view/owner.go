package view

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/repo/state"
)

// SameOwner reports whether two owners are the same. Owners of the form user@host or
// user@host/TASK may differ in the host, if this machine has had both host names.
func (v *View) SameOwner(a, b string) bool {
	if a == b {
		return true
	}
	hostA, restA := cutHost(a)
	hostB, restB := cutHost(b)
	return restA == restB && v.Hosts.IsThisHost(hostA) && v.Hosts.IsThisHost(hostB)
}

// cutHost splits "me@laptop/task" into "laptop" and "me@/task". The host is "" if there is none.
func cutHost(owner string) (host, rest string) {
	account, task, _ := strings.Cut(owner, "/")
	at := strings.LastIndexByte(account, '@')
	if at < 0 {
		return "", owner
	}
	return account[at+1:], account[:at+1] + "/" + task
}

// IsCallerName reports whether the caller acts under this owner name.
func (v *View) IsCallerName(owner string) bool { return v.SameOwner(owner, v.Workspace.Owner) }

// BelongsToAny reports whether a claim belongs to one of the owners, and is not tied to another process.
func (v *View) BelongsToAny(claim *Claim, owners []string) bool {
	isOwner := func(owner string) bool { return v.SameOwner(owner, claim.Owner) }
	return slices.ContainsFunc(owners, isOwner) && !v.TiedToOtherProcess(claim)
}

// Owns reports whether the caller is a claim's owner, and the claim is not tied to another process.
func (v *View) Owns(claim *Claim) bool {
	return v.IsCallerName(claim.Owner) && !v.TiedToOtherProcess(claim)
}

// CallerMayUse reports whether the caller owns a claim, or is an agent that works under it.
func (v *View) CallerMayUse(claim *Claim) bool {
	w := v.Workspace
	if v.TiedToOtherProcess(claim) {
		return false
	}
	if v.IsCallerName(claim.Owner) {
		return true
	}
	if claim.Tree == nil || claim.Owner == "" || w.ExplicitOwner == "" {
		return false
	}
	visit, _ := state.LoadVisit(claim.Tree.Admin, w.Owner)
	return v.SameOwner(visit.Under, claim.Owner)
}

// NeedsForceToRelease reports whether releasing a claim needs force. A caller who stands in the claim's
// worktree counts as its owner, with two exceptions: the claim was taken over from that
// caller, or the caller is an agent that does not work under the claim.
func (v *View) NeedsForceToRelease(claim *Claim) bool {
	if v.TiedToOtherProcess(claim) {
		return true
	}
	inside := claim.Tree != nil && claim.Tree == v.Here() && !v.IsCallerName(claim.TakenFrom)
	if inside && v.Workspace.IsAgent {
		inside = v.CallerMayUse(claim)
	}
	return claim.Owner != "" && !v.IsCallerName(claim.Owner) && !inside && !claim.Dead()
}

// OthersClaims returns the live claims on a checkout that are not the caller's.
// A claim without an owner counts as the caller's only if the caller is in that checkout.
func (v *View) OthersClaims(tree *Tree) []*Claim {
	return Select(tree.Claims, func(claim *Claim) bool {
		return !v.CallerMayUse(claim) && !claim.Dead() && (claim.Owner != "" || tree != v.CallersCheckout())
	})
}

// BlocksCaller reports whether a claim forbids the caller to change the claimed checkout.
// Standing in the checkout allows it only if the caller has named no owner.
func (v *View) BlocksCaller(claim *Claim) bool {
	if v.Workspace.ExplicitOwner == "" {
		return v.NeedsForceToRelease(claim)
	}
	return claim.Owner != "" && !v.CallerMayUse(claim) && !claim.Dead()
}
