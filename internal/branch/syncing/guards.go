package syncing

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/agents/roster"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/worktree/guard"
)

// checkCanMove refuses a branch that cannot move, or that someone else is using.
func (j *job) checkCanMove(ctx context.Context) error {
	r := j.r
	if err := r.family.CheckRecords(j.Branch); err != nil {
		return err
	}
	if j.tree == nil {
		return j.checkUnused(r.view, nil)
	}
	if err := r.view.CheckUsable(j.tree); err != nil {
		return err
	}
	if entry := r.view.UnfinishedAt(j.tree.Path); entry != nil {
		return entry.UnfinishedError()
	}
	paused, err := r.w.Repo.PausedOperation(ctx, j.tree.Admin)
	switch {
	case err != nil:
		return err
	case paused != "":
		return problem.New(problem.Refused, problem.InProgress, "%s has a paused %s - finish or abort it first", j.Name, paused)
	case j.old == "":
		return problem.New(problem.Refused, problem.InProgress, "%s is on no branch with commits", j.Name)
	}
	return j.checkUnused(r.view, j.tree)
}

// isForced reports whether --force applies. It never applies to a branch that the user has not named.
func (j *job) isForced() bool { return j.r.Force && !j.isNeededByChild }

func (j *job) checkUnused(v *view.View, tree *view.Tree) error {
	if j.isForced() && !j.r.All {
		return nil
	}
	return j.r.checkUnused(v, j.Name, checkout{tree: tree, branch: j.Branch})
}

// checkUnused refuses a branch that another owner has claimed, or whose agent is in a turn.
// It also refuses an unclaimed checkout that a process is in.
func (r *run) checkUnused(v *view.View, name string, of checkout) error {
	claims := v.ClaimsWithoutWorktreeOn(of.branch)
	var others []occupancy.Process
	if of.tree != nil {
		claims = of.tree.Claims
		others = occupancy.Others(r.users[of.tree.Path])
	}
	force := problem.Again("sync it anyway", "sync", name, "--force")
	for _, claim := range claims {
		isTask := claim.Run != "" && !claim.Dead() && (of.tree == nil || v.Here() != of.tree)
		if isTask || v.BlocksCaller(claim) {
			return problem.New(problem.Refused, problem.Claimed, "%s is claimed by %s", name, v.WhoHolds(claim)).
				Detail("owner", guard.Holder(claim.Claim)).Hint(force)
		}
	}
	if of.tree != nil {
		agents, err := v.OtherAgentsIn(of.tree)
		if err != nil {
			return err
		}
		if busy := roster.Primary(view.Select(agents, func(a roster.Agent) bool { return a.State().IsBusy() })); busy != nil {
			return problem.New(problem.Refused, problem.InUse, "%s is in use by an agent (%s)", name, busy).
				Hint(problem.RunOn("wait for it", "wait", name), force)
		}
	}
	isClaimed := slices.ContainsFunc(claims, func(claim *view.Claim) bool { return !claim.Dead() })
	if len(others) > 0 && !isClaimed {
		return problem.New(problem.Refused, problem.InUse, "%s is in use by %s", name, guard.Processes(others)).Hint(force)
	}
	return nil
}
