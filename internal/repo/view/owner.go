package view

import (
	"slices"
	"strings"

	"github.com/activework/activework/internal/repo/state"
)

// SameOwner reports whether two owners are one. Those of the form user@host or
// user@host/TASK may differ in the host, if this machine has had both names.
func (s *View) SameOwner(a, b string) bool {
	if a == b {
		return true
	}
	hostA, restA := cutHost(a)
	hostB, restB := cutHost(b)
	return restA == restB && s.Hosts.IsThisHost(hostA) && s.Hosts.IsThisHost(hostB)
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

// IsCaller reports whether an owner is the one that the caller acts as.
func (s *View) IsCaller(owner string) bool { return s.SameOwner(owner, s.Workspace.Owner) }

// BelongsToAny reports whether one of the owners has a claim, and no other process holds it.
func (s *View) BelongsToAny(claim *Claim, owners []string) bool {
	isOwner := func(owner string) bool { return s.SameOwner(owner, claim.Owner) }
	return slices.ContainsFunc(owners, isOwner) && !s.HeldByOtherProcess(claim)
}

// Owns reports whether the caller is a claim's owner, and no other process holds it.
func (s *View) Owns(claim *Claim) bool {
	return s.IsCaller(claim.Owner) && !s.HeldByOtherProcess(claim)
}

// IsCallers reports whether the caller owns a claim, or is an agent that works under it.
func (s *View) IsCallers(claim *Claim) bool {
	w := s.Workspace
	if s.HeldByOtherProcess(claim) {
		return false
	}
	if s.IsCaller(claim.Owner) {
		return true
	}
	if claim.Tree == nil || claim.Owner == "" || w.ExplicitOwner == "" {
		return false
	}
	visit, _ := state.LoadVisit(claim.Tree.Admin, w.Owner)
	return s.SameOwner(visit.Under, claim.Owner)
}

// Foreign reports whether releasing a claim needs force. Standing in the
// worktree shows that it is the caller's, unless they lost it to a takeover, or
// are an agent that has only walked in.
func (s *View) Foreign(claim *Claim) bool {
	if s.HeldByOtherProcess(claim) {
		return true
	}
	inside := claim.Tree != nil && claim.Tree == s.Here() && !s.IsCaller(claim.TakenFrom)
	if inside && s.Workspace.IsAgent {
		inside = s.IsCallers(claim)
	}
	return claim.Owner != "" && !s.IsCaller(claim.Owner) && !inside && !claim.Dead()
}

// OthersClaims returns the live claims on a checkout that are not the caller's.
// One that names no owner is taken for theirs only if they are in it.
func (s *View) OthersClaims(tree *Tree) []*Claim {
	return Select(tree.Claims, func(claim *Claim) bool {
		return !s.IsCallers(claim) && !claim.Dead() && (claim.Owner != "" || tree != s.CallersCheckout())
	})
}

// HeldAgainstCaller reports whether a claim keeps the caller from moving its checkout.
// Standing in that counts only for a caller who has not said who they are.
func (s *View) HeldAgainstCaller(claim *Claim) bool {
	if s.Workspace.ExplicitOwner == "" {
		return s.Foreign(claim)
	}
	return claim.Owner != "" && !s.IsCallers(claim) && !claim.Dead()
}
