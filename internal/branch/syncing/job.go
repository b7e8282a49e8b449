package syncing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/keep/swap"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/repo/view"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/occupancy"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
	"github.com/activework/activework/internal/worktree/guard"
)

// job is the sync of one checkout.
type job struct {
	Synced
	r    *run
	tree *view.Tree
	// parent is the branch that this branch is stacked on, or "".
	parent  string
	verdict landed.Verdict
	// head is the fetched head of the pull request that the worktree was checked out from, or "".
	head string

	// old is the branch's commit at the start. Tip is the last commit that the job has built.
	old, tip string
	// takenIn is the remote's commit whose work has been added, or "".
	takenIn string
	// notes are the branch's notes, as they are to be saved.
	notes lineage.Notes
	// done says in words what has been built.
	done []string
	// byHand repeats the conflicting step with plain git, so that a person can resolve the conflict. Target is the
	// commit that the step brings in.
	byHand func(context.Context, git.Git) error
	target string

	failure error
}

func (r *run) newJob(tree *view.Tree) *job {
	j := &job{r: r, tree: tree, old: r.family.Tip(tree.Branch), notes: r.family.Notes[tree.Branch]}
	j.Synced = Synced{Name: r.view.NameOf(tree), Branch: tree.WorkBranch(), Status: Skipped, Main: tree.Main}
	j.tip = j.old
	return j
}

// run does the job. After an error the checkout is as it was, unless --resolve has left a conflict there.
func (j *job) run(ctx context.Context) error {
	r := j.r
	j.Onto = cmp.Or(j.parent, r.family.Trunk)
	if err := j.checkCanMove(ctx); err != nil {
		return err
	}
	if j.verdict.State == landed.Landed {
		if incoming, err := r.family.Incoming(ctx, j.Branch, r.family.RemoteBranchOf(j.Branch).Tip); err != nil || len(incoming.Foreign) == 0 || j.verdict.Ahead > 0 {
			j.Detail = "it has landed (" + j.verdict.Proof + ")"
			return err
		}
	}

	err := j.build(ctx)
	if conflict, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		return j.handleConflict(ctx, conflict)
	}
	if err != nil {
		return err
	}
	if purged := r.purgedFrom(ctx, j.Branch, j.tip); len(purged.Commits) > 0 {
		r.w.Log.Warn(purged.String())
	}
	if j.tip == j.old {
		j.Status = Current
		return j.saveNotes(ctx)
	}
	if err := j.apply(ctx); err != nil {
		return err
	}
	r.noteMoved(j.Branch, j.tip)
	j.Status = Updated
	j.Detail = strings.Join(j.done, ", ")
	return nil
}

// checkCanMove refuses a checkout that cannot move, or that someone else is using.
func (j *job) checkCanMove(ctx context.Context) error {
	r := j.r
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
	return r.checkUnused(r.view, j.tree)
}

// checkUnused refuses a checkout that another owner has claimed. It also refuses an unclaimed
// checkout that a process is in.
func (r *run) checkUnused(v *view.View, tree *view.Tree) error {
	if r.Force && !r.All {
		return nil
	}
	name := v.NameOf(tree)
	force := problem.Again("sync it anyway", "sync", name, "--force")
	for _, claim := range tree.Claims {
		isTask := claim.Run != "" && !claim.Dead() && v.Here() != tree
		if isTask || v.BlocksCaller(claim) {
			return problem.New(problem.Refused, problem.Claimed, "%s is claimed by %s", name, v.WhoHolds(claim)).
				Detail("owner", guard.Holder(claim.Claim)).Hint(force)
		}
	}
	isClaimed := slices.ContainsFunc(tree.Claims, func(claim *view.Claim) bool { return !claim.Dead() })
	if others := occupancy.Others(r.users[tree.Path]); len(others) > 0 && !isClaimed {
		return problem.New(problem.Refused, problem.InUse, "%s is in use by %s", name, guard.Processes(others)).Hint(force)
	}
	return nil
}

// failureToReport returns the job's failure, or nil. With --all, a refusal only skips the worktree, and is no failure.
func (j *job) failureToReport() *problem.Error {
	if j.failure == nil {
		return nil
	}
	failure := problem.From(j.failure)
	j.Detail = cmp.Or(j.Detail, failure.Message)
	if j.r.All && failure.Kind == problem.Refused {
		return nil
	}
	if !strings.Contains(failure.Message, j.Name) {
		failure.Message = j.Name + " was not synced: " + failure.Message
	}
	return failure
}

func (j *job) saveNotes(ctx context.Context) error {
	if j.r.DryRun {
		return nil
	}
	return txn.SaveNotes(ctx, j.r.w, j.Branch, j.r.family.Notes[j.Branch], j.notes)
}

// handleConflict reports a conflict among the commits. With --resolve, it leaves the conflict in the checkout.
func (j *job) handleConflict(ctx context.Context, conflict *git.Conflict) error {
	j.Status = Conflict
	j.Files = conflict.Files
	j.Detail = "its commits conflict with " + j.Onto
	failure := problem.New(problem.Failed, problem.Conflict, "%s conflicts with %s in %s", j.Name, j.Onto, text.FirstFew(conflict.Files))
	if !j.r.Resolve || j.r.DryRun {
		failure.Message += ", so nothing was changed"
		flags := []string{"--resolve"}
		if j.r.Merge {
			flags = append(flags, "--merge")
		}
		return failure.Hint(problem.RunOn("resolve it by hand", "sync", j.Name, flags...))
	}

	g := j.r.w.Repo.In(j.tree.Path)
	unread, err := j.hasUnread(ctx, j.old, j.tip, j.target)
	if err != nil {
		return err
	}
	if unread {
		g = g.WithoutHooks()
	}
	if err := j.prepareToResolve(ctx); err != nil {
		return err
	}
	err = j.byHand(ctx, g)
	paused, pausedErr := g.PausedOperation(ctx, j.tree.Admin)
	if paused == "" { // Git has met no conflict, or has failed in another way.
		if err = errors.Join(err, pausedErr); err == nil {
			j.Status, j.Files, j.Detail = Updated, nil, "git has merged it without a conflict; sync again to go on"
		}
		return err
	}
	j.Detail += ", and the " + paused + " is paused"
	failure.Message += ", and the " + paused + " is paused"
	return failure.Hint(
		problem.Shell("when it is resolved and added", "git", "-C", j.tree.Path, paused, "--continue"),
		problem.Shell("or give up", "git", "-C", j.tree.Path, paused, "--abort"),
		problem.RunOn("then", "sync", j.Name))
}

// prepareToResolve does the steps before the conflict, and makes sure that git will overwrite nothing.
func (j *job) prepareToResolve(ctx context.Context) error {
	r := j.r
	status, err := j.status(ctx)
	if err != nil {
		return err
	}
	if changed := trackedChanges(status); len(changed) > 0 {
		j.Status, j.Files, j.Detail = Skipped, changed, ""
		return problem.New(problem.Refused, problem.Dirty, "%s has uncommitted work in %s - commit it before --resolve", j.Name, text.FirstFew(changed))
	}
	if err := j.checkpoint(ctx); err != nil {
		return err
	}
	if err := j.handleObstacles(ctx, swap.Check(ctx, r.w.Repo, swap.Forward(j.tree.Worktree, j.old, j.target, ""))); err != nil {
		return err
	}
	if j.tip == j.old {
		return j.saveNotes(ctx)
	}
	return j.apply(ctx)
}
