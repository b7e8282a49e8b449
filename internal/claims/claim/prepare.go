package claim

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/disk"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// Prepared is a claim that has passed every check.
type Prepared struct {
	claimfile.Claim
	// Replaces lists the claims that this claim updates or takes over.
	Replaces []*view.Claim
	// objections lists the conflicts with other claims. Prepare succeeds despite them only with Force.
	objections []*problem.Error
	// notes are messages for Write to print, such as what was inherited from the worktree's last claim.
	notes []string
}

// Prepare checks that the caller may claim the target. It changes nothing. Command is the command that
// the caller ran, for hints.
func Prepare(ctx context.Context, v *view.View, target view.Target, req Request, command string) (Prepared, error) {
	p := Prepared{Claim: claimfile.Claim{ID: idFor(v, target)}, Replaces: target.Claims}
	if target.Tree != nil {
		p.Replaces = target.Tree.Claims
	}
	objection := func(what, holder string, other *view.Claim, forceLabel string) *problem.Error {
		force := problem.Again(forceLabel, command, target.Name, "--force")
		return problem.New(problem.Refused, problem.Claimed, "%s is already claimed by %s", what, holder).
			Detail("owner", guard.Holder(other.Claim)).
			Hint(problem.Release("if that work is over", other.ID, other.Owner), force)
	}
	owner := v.Workspace.Owner
	for _, old := range p.Replaces {
		p.Claim = old.Claim
		switch {
		case sameCaller(v, old, command) || req.MayUpdateOwn && v.Owns(old):
		case !v.IsCallerName(old.Owner) && v.CallerMayUse(old): // An agent updates its user's claim for them.
			owner = old.Owner
		case v.Workspace.Agent.PID != 0 && old.Dead() && old.Run == "": // An agent takes over from a process that has ended.
			p.takeFrom("")
		default:
			p.takeFrom(old.Owner)
			p.objections = append(p.objections, objection(old.ID, v.WhoHolds(old), old, "or take it over"))
		}
	}
	req.Files = relativeToCheckouts(v, req.Files)
	if err := p.apply(owner, req); err != nil {
		return Prepared{}, err
	}
	if v.SameOwner(p.TakenFrom, owner) {
		p.TakenFrom = ""
	}
	p.Claim = tieToAgentProcess(v, p.Claim)
	others, err := p.activeAndPendingClaims(v)
	if err != nil {
		return Prepared{}, err
	}
	if target.Tree != nil && len(p.Replaces) == 0 && req.Run == "" {
		p.inherit(ctx, v, target.Tree, others)
	}
	for _, other := range others {
		if ctx.Err() != nil { // Comparing intricate patterns is slow.
			return Prepared{}, context.Cause(ctx)
		}
		if what := p.Conflict(other.Claim); what != "" && !slices.Contains(p.Replaces, other) {
			p.objections = append(p.objections, objection(what, other.ID, other, "or claim it anyway"))
		}
	}
	if req.Offline && v.Workspace.SharesClaims() {
		p.checkLastCopy(v, command, target.Name)
	}
	if !req.Force && len(p.objections) > 0 {
		return Prepared{}, problem.Join(p.objections)
	}
	return p, nil
}

// relativeToCheckouts rewrites the patterns that are full paths into a checkout, which would otherwise match nothing.
func relativeToCheckouts(v *view.View, patterns []string) []string {
	patterns = slices.Clone(patterns)
	for i, pattern := range patterns {
		if !filepath.IsAbs(pattern) {
			continue
		}
		path := disk.Destination(pattern)
		tree := v.CheckoutContaining(path)
		if tree == nil {
			continue
		}
		switch rel, _ := disk.Below(tree.Path, path); {
		case rel == ".":
			patterns[i] = "**"
		case strings.HasSuffix(pattern, "/"):
			patterns[i] = filepath.ToSlash(rel) + "/"
		default:
			patterns[i] = filepath.ToSlash(rel)
		}
	}
	return patterns
}

// Write records the claim on a worktree, or on none for nil.
func (p Prepared) Write(tx *txn.Tx, tree *view.Tree) (*view.Claim, error) {
	for _, objection := range p.objections {
		tx.Workspace.Log.Warn(objection.Message + "; claiming it anyway")
	}
	for _, note := range p.notes {
		tx.Workspace.Log.Info(note)
	}
	return tx.PutClaim(p.Claim, tree, p.Replaces)
}

// idFor returns the id of a new claim, which is usually the target's name. If the target is named by
// its path, because its other names are ambiguous, the id is its branch or is made from the path.
func idFor(v *view.View, target view.Target) string {
	tree := target.Tree
	switch {
	case tree == nil || target.Name != tree.Path:
		return target.Name
	case tree.Branch != "" && len(v.ClaimsWithID(tree.Branch)) == 0:
		return tree.Branch
	}
	return strings.Trim(strings.ReplaceAll(tree.Path, "/", "-"), "-")
}

// sameCaller reports whether the caller may update an existing claim. Several agents may share the
// default owner, so the caller must either name the owner or run claim inside the claim's worktree.
func sameCaller(v *view.View, old *view.Claim, command string) bool {
	w := v.Workspace
	inside := command == "claim" && old.Tree != nil && old.Tree == v.Here()
	return v.Owns(old) && (w.ExplicitOwner != "" || inside)
}

// takeFrom drops what tied the claim to its earlier owner.
func (p *Prepared) takeFrom(owner string) {
	p.ClaimedAt = time.Time{}
	p.Identity = occupancy.Identity{}
	p.Run = ""
	p.TakenFrom = owner
}

// apply sets what the request gives, and keeps the rest of an earlier claim.
func (p *Prepared) apply(owner string, req Request) error {
	p.Owner = owner
	p.Task = cmp.Or(req.Task, p.Task)
	p.Feature = cmp.Or(req.Feature, p.Feature)
	p.Plan = cmp.Or(req.Plan, p.Plan)
	p.Run = cmp.Or(req.Run, p.Run)
	if len(p.Replaces) == 0 && p.Run == "" && p.Plan == 0 {
		p.Plan = claimfile.ImpliedPlan(p.ID)
	}
	if len(req.Files) > 0 {
		p.Files = req.Files
	}
	if p.ClaimedAt.IsZero() {
		p.ClaimedAt = cmp.Or(req.At, time.Now().UTC().Truncate(time.Second))
	}
	if req.PID == 0 {
		return nil
	}
	identity, err := occupancy.Identify(req.PID)
	if err != nil {
		return problem.New(problem.Usage, problem.BadUsage, "--pid: %v", err)
	}
	p.Identity = identity
	return nil
}

// inherit fills in what the request left out from the worktree's last claim. It skips any scope that
// someone else has claimed since, so that inheriting never causes a conflict.
func (p *Prepared) inherit(ctx context.Context, v *view.View, tree *view.Tree, others []*view.Claim) {
	last := tree.Record().Scope
	if err := tree.RecordErr(); err != nil {
		v.Workspace.Log.Warn("the last claim's task is lost: " + err.Error())
	}
	if p.Task == "" && last.Task != "" {
		p.Task = last.Task
		p.notes = append(p.notes, "Its task is still: "+last.Task)
	}
	isFree := func(part claimfile.Claim) bool {
		for _, other := range others {
			if ctx.Err() != nil {
				return false
			}
			if what := part.Conflict(other.Claim); what != "" {
				p.notes = append(p.notes, fmt.Sprintf("%s was in the last claim, but %s has claimed it since", what, other.ID))
				return false
			}
		}
		return true
	}
	p.InheritScope(claimfile.Claim{Plan: last.Plan, Feature: last.Feature, Files: last.Files}, isFree)
}

// activeAndPendingClaims returns the active claims and the pending ones. A claim is pending if another
// command is creating its worktree, and will write the claim once the files are checked out.
func (p *Prepared) activeAndPendingClaims(v *view.View) ([]*view.Claim, error) {
	all := slices.Clone(v.Claims)
	for _, entry := range v.Intents {
		creation := entry.Intent.Create
		if creation == nil || !creation.HadClaim || entry.Intent.Caller == v.Workspace.ID {
			continue
		}
		coming, _, _ := claimfile.FromLock(creation.Lock)
		switch {
		case coming.ID != p.ID:
			all = append(all, &view.Claim{Claim: coming})
		case !v.SameOwner(coming.Owner, p.Owner):
			return nil, entry.UnfinishedError()
		}
	}
	return all, nil
}

// tieToAgentProcess ties the claim to the calling agent's process, unless the claim already has a running process.
func tieToAgentProcess(v *view.View, claim claimfile.Claim) claimfile.Claim {
	w := v.Workspace
	if claim.Owner == w.Owner && w.Agent.PID != 0 && (claim.PID == 0 || claim.Dead(v.Hosts.IsThisHost)) {
		claim.Identity = w.Agent
	}
	return claim
}
