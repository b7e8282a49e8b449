package claim

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/claims/board"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/claims/share"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// Reserved is a request that the remote has granted, or that needs no remote.
type Reserved struct {
	Request
	// Earlier is another machine's claim whose work this claim continues, or nil.
	Earlier *board.Entry
	// Close must be called once the claim is written, or has failed.
	Close func()
}

// NeedsRemote reports whether a claim must be granted by the remote first.
func (req Request) NeedsRemote(w *workspace.Workspace) bool {
	return w.SharesClaims() && !req.Offline && !req.Granted
}

// Reserve checks a claim in this clone, and then asks the remote for it. Branch is the branch that its
// worktree will have.
func Reserve(ctx context.Context, v *view.View, target view.Target, req Request, command, branch string) (Reserved, error) {
	w := v.Workspace
	req.Granted = true
	prepared, err := Prepare(ctx, v, target, req, command)
	if err != nil || !share.IsShared(prepared.ID) {
		return Reserved{Request: req, Close: func() {}}, err
	}
	prepared.Branch = branch

	want := share.Want{Entry: board.NewEntry(prepared.Claim, board.Holder{}), Force: req.Force, Inherit: len(prepared.Replaces) == 0 && req.Run == ""}
	reservation, err := share.Ask(ctx, w, want)
	if err != nil {
		failure := problem.From(fmt.Errorf("%s was not claimed: %w", prepared.ID, err))
		return Reserved{}, failure.Hint(problem.Again("to claim it on this machine for now", command, target.Name, "--offline"))
	}
	var objections []*problem.Error
	for _, rival := range reservation.Rivals {
		objections = append(objections, heldElsewhere(prepared.Claim, rival.Claim(), command, target.Name))
	}
	if !reservation.Granted {
		reservation.Close()
		return Reserved{}, problem.Join(objections)
	}
	for _, objection := range objections {
		w.Log.Warn(objection.Message + "; claiming it anyway")
	}

	granted := reservation.Entry
	if granted.Task != prepared.Task {
		w.Log.Info("Its task is still: " + granted.Task)
	}
	req.Task, req.Plan, req.Feature, req.Files = granted.Task, granted.Plan, granted.Feature, granted.Files
	req.At = granted.ClaimedAt
	return Reserved{Request: req, Earlier: reservation.Earlier, Close: reservation.Close}, nil
}

// heldElsewhere is the refusal of a claim that conflicts with another machine's.
func heldElsewhere(ours, theirs claimfile.Claim, command, name string) *problem.Error {
	holder, force := theirs.ID, "or claim it anyway"
	if ours.ID == theirs.ID {
		holder, force = cmp.Or(theirs.Owner, "someone"), "or take it over"
	}
	return problem.New(problem.Refused, problem.Claimed, "%s is already claimed by %s on %s", ours.Conflict(theirs), holder, theirs.Machine).
		Detail("owner", guard.Holder(theirs)).
		Hint(problem.Run("see what is free", "status", "--fetch"), problem.Again(force, command, name, "--force"))
}

// checkLastCopy checks an offline claim against the last copy of the board. It objects only to
// conflicts that the replaced claim did not have already.
func (p *Prepared) checkLastCopy(v *view.View, command, name string) {
	for _, other := range v.Shared.Others {
		isKnown := slices.ContainsFunc(p.Replaces, func(old *view.Claim) bool { return old.Conflict(other.Claim) != "" })
		if p.Conflict(other.Claim) != "" && !isKnown {
			p.objections = append(p.objections, heldElsewhere(p.Claim, other.Claim, command, name))
		}
	}
	p.notes = append(p.notes, "The claim is not shared yet; the next command that reaches "+v.Workspace.Config.ClaimsRemote+" publishes it")
}

// releaseElsewhere ends another machine's claim of a name, which needs --force. It reports whether it
// ended a claim.
func releaseElsewhere(ctx context.Context, w *workspace.Workspace, name string, req ReleaseRequest) (bool, error) {
	if !w.SharesClaims() || name == "" {
		return false, nil
	}
	v, err := view.Load(ctx, w)
	if err != nil {
		return false, err
	}
	isKnown := slices.ContainsFunc(v.Shared.Others, func(other *view.Claim) bool { return other.ID == name })
	if !isKnown && !req.Force {
		return false, nil
	}
	reservation, err := share.Ask(ctx, w, share.Want{Entry: board.Entry{ID: name, Owner: w.Owner}, Force: req.Force, ReleaseOnly: true})
	if err != nil && !isKnown {
		w.Log.Warn("other machines' claims were not looked at: " + problem.Summary(err))
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("%s is another machine's claim, and was not released: %w", name, err)
	}
	reservation.Close()
	if len(reservation.Rivals) == 0 {
		return false, nil
	}
	theirs := reservation.Rivals[0].Claim()
	if !req.Force {
		return false, problem.New(problem.Refused, problem.Claimed, "Claim %s belongs to %s on %s", name, theirs.Owner, theirs.Machine).
			Detail("owner", guard.Holder(theirs)).
			Hint(problem.Again("release it anyway", "release", name, "--force"))
	}
	w.Log.Warn("releasing the claim of " + guard.Holder(theirs))
	return true, nil
}
