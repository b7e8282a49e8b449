// Package remove removes worktrees and branches, if the guards allow it.
//
// Start reading at ByName, which plans one removal. Batch carries removals out, for cleanup and merge too.
package remove

import (
	"context"
	"strings"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/claim"
	"github.com/activework/activework/internal/repo/result"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/repo/workspace"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
	"github.com/activework/activework/internal/worktree/inspect"
	"github.com/activework/activework/internal/worktree/scratch"
)

// Request adjusts a removal.
type Request struct {
	// Force lifts every guard that can be lifted. Discard and IgnoreClaim lift one each.
	Force, Discard, IgnoreClaim bool
	DeleteBranch, KeepBranch    bool
	Fetch, DryRun               bool
	// Release, if set, ends the caller's claim together with the removal.
	Release *claim.ReleaseRequest
	// Landed is a commit that is known to have landed, if any.
	Landed inspect.LandedCommit
}

// command returns the name of the command that the caller ran.
func (req Request) command() string {
	if req.Release != nil {
		return "release-and-cleanup"
	}
	return "worktree-remove"
}

// cause returns the command and the flag that allowed a rescue, for the rescue's record.
func (req Request) cause() string {
	switch {
	case req.Force:
		return req.command() + " --force"
	case req.Discard:
		return req.command() + " --discard"
	case req.DeleteBranch:
		return req.command() + " --delete-branch"
	}
	return req.command()
}

func (req Request) policy() inspect.Policy {
	policy := inspect.Policy{
		Lift:       guard.Overrides{Claim: req.Force || req.IgnoreClaim, InUse: req.Force, Work: req.Force || req.Discard},
		ByName:     true,
		JustLanded: req.Landed,
		Command:    req.command(),
		Cause:      req.cause(),
	}
	switch {
	case req.DeleteBranch:
		policy.ForBranch = inspect.AlwaysDelete
	case req.KeepBranch:
		policy.ForBranch = inspect.NeverDelete
	}
	return policy
}

// ByName takes away the named worktree, and its branch if that is safe. The name
// may also be a branch whose worktree is gone. If a guard refuses, nothing changes.
func ByName(ctx context.Context, w *workspace.Workspace, name string, req Request) (result.Outcome, error) {
	if req.DeleteBranch && req.KeepBranch {
		return result.Outcome{}, problem.New(problem.Usage, problem.BadUsage, "--delete-branch and --keep-branch contradict each other: give one")
	}
	v, err := txn.LoadToChange(ctx, w, req.DryRun)
	if err != nil {
		return result.Outcome{}, err
	}
	target, err := v.Pick(name, req.command())
	if err != nil {
		return result.Outcome{}, err
	}
	return Target(ctx, v, target, req)
}

// Target is ByName for a target that the caller has already looked up.
func Target(ctx context.Context, v *view.View, target view.Target, req Request) (result.Outcome, error) {
	branches, err := lineage.FetchBranches(ctx, v, req.Fetch)
	if err != nil {
		return result.Outcome{}, err
	}
	removal, err := plan(ctx, v, branches, target, req)
	if removal != nil && req.Release != nil && problem.Is(err, problem.Claimed) {
		return result.Outcome{}, withOtherReasons(ctx, v, branches, removal, err)
	}
	if removal == nil || err != nil {
		return result.Outcome{}, err
	}
	inspect.Gather(ctx, v, branches, []*inspect.Removal{removal}, req.DryRun)
	batch := Batch{View: v, Trunk: branches.Trunk, DryRun: req.DryRun, IgnoreHookFailure: req.Force}
	return batch.RunOrRefuse(ctx, removal)
}

// withOtherReasons adds the guards' other objections to a refused release, so that the user sees
// everything that --force would override.
func withOtherReasons(ctx context.Context, v *view.View, branches *trunk.Branches, removal *inspect.Removal, refusal error) error {
	if removal.Tree == nil || removal.Tree.Main {
		return refusal
	}
	removal.Releases = removal.Tree.Claims
	inspect.Gather(ctx, v, branches, []*inspect.Removal{removal}, true)
	trial := Batch{View: v, Trunk: branches.Trunk, DryRun: true}
	outcome, others := trial.RunOrRefuse(ctx, removal)
	if others == nil {
		return refusal
	}
	described := problem.From(refusal)
	for _, kept := range outcome.Kept {
		described = described.Detail(string(kept.Reason), kept.Detail)
	}
	return described
}

// plan returns the removal that a request asks for, or nil if there is nothing to do.
func plan(ctx context.Context, v *view.View, branches *trunk.Branches, target view.Target, req Request) (*inspect.Removal, error) {
	removal := &inspect.Removal{
		Target: inspect.Target{Name: strings.TrimPrefix(target.Name, git.Heads), Tree: target.Tree, Branch: v.BranchOf(target, branches)},
		Policy: req.policy(),
	}
	protected := removal.Branch != "" && branches.Protected(removal.Branch)
	wantsBranchGone := req.DeleteBranch || req.Release == nil
	if protected && !target.Found() && wantsBranchGone {
		return nil, problem.New(problem.Refused, problem.Locked, "The branch %s is protected, so it is never deleted", removal.Branch)
	}
	if protected && target.Tree != nil && req.DeleteBranch {
		v.Workspace.Log.Warn("the branch " + removal.Branch + " is protected, so it stays")
	}
	switch {
	case req.Release != nil && !target.Found() && removal.Branch == "":
		return nil, nil
	case req.Release != nil:
		return removal, planRelease(ctx, v, target, req, removal)
	case target.Tree == nil:
		return removal, planWithoutWorktree(target, removal)
	}
	return removal, nil
}

// planRelease adds the caller's claims to a removal.
func planRelease(ctx context.Context, v *view.View, target view.Target, req Request, removal *inspect.Removal) error {
	release := *req.Release
	release.Force = removal.Lift.Claim
	if err := claim.CheckRelease(v, target.Claims, release, req.command()); err != nil {
		return err
	}
	removal.Releases = target.Claims
	switch tree := target.Tree; {
	case tree == nil:
	case !tree.Main:
		// Leave someone else's claim to the guards, so that they warn when --force overrides it.
		removal.Releases = view.Select(target.Claims, func(c *view.Claim) bool { return !v.NeedsForceToRelease(c) })
	case len(target.Claims) > 0: // The claim ends, and the main checkout stays.
		removal.Tree = nil
		removal.Branch = ""
	}
	commit, err := claim.CommitToRecord(ctx, v.Workspace, req.Release.Commit)
	if err != nil {
		return err
	}
	removal.Commit = commit
	if req.Release.Validate && !req.DryRun {
		return claim.Validate(ctx, v, target, scratch.VerifyWork)
	}
	return nil
}

// planWithoutWorktree checks a plain removal whose worktree is already gone.
func planWithoutWorktree(target view.Target, removal *inspect.Removal) error {
	if len(target.Claims) == 0 && removal.Branch == "" {
		return view.NotFound(target.Name)
	}
	if len(target.Claims) > 0 && !removal.Lift.Claim {
		active := target.Claims[0]
		return problem.New(problem.Refused, problem.Claimed, "Claim %s is active, but has no worktree - release claim first", active.ID).
			Detail("owner", guard.Holder(active.Claim)).
			Hint(problem.RunOn("release it", "release-and-cleanup", active.ID))
	}
	removal.Releases = target.Claims
	return nil
}
