package rename

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/claims/claimfile"
	"github.com/activework/activework/internal/repo/journal"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// checkWorktree refuses a worktree that cannot have another name, or that the caller may not change.
func (req Request) checkWorktree(ctx context.Context, v *view.View, branches *trunk.Branches, tree *view.Tree) error {
	name := v.NameOf(tree)
	if entry := v.UnfinishedAt(tree.Path); entry != nil {
		return entry.UnfinishedError()
	}
	if err := v.CheckUsable(tree); err != nil {
		return err
	}
	paused, err := v.Workspace.Repo.PausedOperation(ctx, tree.Admin)
	if err != nil {
		return err
	}
	others := view.Select(tree.Claims, v.BlocksCaller)
	switch {
	case tree.Main:
		return problem.New(problem.Refused, problem.Locked, "The main checkout is never renamed")
	case paused != "":
		return problem.New(problem.Refused, problem.InProgress, "%s cannot be renamed during its %s: finish or abort that first", name, paused)
	case tree.Branch == "":
		return v.Detached(tree, "to rename")
	case branches.Tip(tree.Branch) == "":
		return problem.New(problem.Failed, problem.NoCommits, "%s has no commits yet: make one first", name)
	case branches.Protected(tree.Branch):
		return problem.New(problem.Refused, problem.Locked, "The branch %s is protected, so it is never renamed", tree.Branch)
	case tree.Record().Task != "":
		return problem.New(problem.Refused, problem.Locked, "%s is named after its task, so it keeps its name", name)
	case branches.Record(tree.Branch).Review.Number != 0:
		return problem.New(problem.Refused, problem.Locked, "%s is named after the pull request that it shows, so it keeps its name", name)
	case len(others) > 0 && !req.Force:
		return v.RefuseClaimed(name, others[0]).Hint(problem.RunOn("rename it anyway", "rename", name, req.New, "--force"))
	}
	if err := tree.RecordErr(); err != nil {
		return problem.From(err).Hint(problem.Run("repair it", "doctor", "--fix"))
	}
	return branches.CheckRecord(tree.Branch)
}

// checkBranchIsFree refuses a new branch name that is taken or protected.
func checkBranchIsFree(branches *trunk.Branches, intent *journal.RenameIntent) error {
	branch := intent.Branch
	if branch.New == branch.Old {
		return nil
	}
	if branches.Tip(branch.New) != "" {
		return problem.New(problem.Refused, problem.Exists, "The branch %s already exists: use another name", branch.New)
	}
	if other := branches.InTheWayOf(branch.New); other != "" && other != branch.Old {
		return problem.New(problem.Refused, problem.Exists, "Git cannot have a branch %s beside the branch %s: use another name", branch.New, other)
	}
	if branches.Protected(branch.New) {
		return problem.New(problem.Refused, problem.Locked, "%s is the name of a protected branch: use another name", branch.New)
	}
	if intent.RemoteBranch != "" {
		return nil
	}
	// The branch was never pushed, so a remote branch of the new name would be mistaken for its remote branch.
	wanted := branches.RemoteBranchOf(branch.New)
	if owner := branches.RenamedOwnerOf(wanted, branch.Old); owner != "" {
		return problem.New(problem.Refused, problem.Exists, "%s is the remote branch of %s, which was renamed: use another name", wanted, owner)
	}
	if ref, remote := branches.OnRemote(branch.New); ref != "" {
		return problem.New(problem.Refused, problem.Exists, "The branch %s already exists on %s: use another name", branch.New, remote)
	}
	return nil
}

// checkNameIsFree refuses a new name or path that another worktree or claim has.
func checkNameIsFree(v *view.View, tree *view.Tree, intent *journal.RenameIntent) error {
	name := intent.Name.New
	if slices.ContainsFunc(v.TreesNamed(name), func(other *view.Tree) bool { return other != tree }) {
		return problem.New(problem.Refused, problem.Exists, "A worktree named %s already exists: use another name", name)
	}
	// The claim gains only the new name, and the plan number that a name like plan-29 implies. Only those can conflict.
	wanted := claimfile.Claim{ID: name}
	if len(tree.Claims) > 0 {
		own := tree.Claims[0]
		if newPlan := own.Renamed(name).Plan; newPlan != own.Plan {
			wanted.Plan = newPlan
		}
	}
	for _, other := range v.EveryonesClaims() {
		if what := wanted.Conflict(other.Claim); what != "" && other.Tree != tree {
			return problem.New(problem.Refused, problem.Claimed, "%s is already claimed by %s", what, v.WhoHolds(other)).
				Detail("owner", guard.Holder(other.Claim))
		}
	}
	if intent.Path.New == tree.Path {
		return nil
	}
	return v.CheckRoom(intent.Path.New)
}
