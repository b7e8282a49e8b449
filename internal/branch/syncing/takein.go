package syncing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// takeIn adds what others have pushed to the branch.
func (j *job) takeIn(ctx context.Context, onto, since string) error {
	r := j.r
	pushed := r.family.RemoteBranchOf(j.Branch)
	if pushed.Tip == j.tip {
		return nil
	}
	rewrite, err := r.family.RewriteOf(ctx, pushed)
	if err != nil {
		return err
	}
	if err := j.addForeign(ctx, pushed, rewrite, onto, since); err != nil {
		return err
	}
	withdrawn, err := r.family.In(r.repo).Withdrawn(ctx, rewrite, j.Branch, j.tip)
	if err == nil && len(withdrawn.Commits) > 0 { // It is only advice here.
		r.w.Log.Warn(withdrawn.String())
	}
	return nil
}

// addForeign adds the remote branch's commits that a push must not overwrite.
func (j *job) addForeign(ctx context.Context, pushed trunk.RemoteBranch, rewrite lineage.Rewrite, onto, since string) error {
	r := j.r
	incoming, err := r.family.Incoming(ctx, j.Branch, pushed.Tip)
	if err != nil {
		return err
	}
	if returned, _ := r.family.DescribeReturned(ctx, rewrite, incoming); returned != "" { // It is only advice.
		r.w.Log.Warn(returned)
	}
	if len(incoming.Foreign) == 0 {
		return nil
	}
	if verdict := r.family.ReadOnlyJudge().VerdictOnCommit(ctx, pushed.Tip); verdict.State == landed.Landed { // The remote branch is left from an earlier branch of this name.
		return nil
	}
	behind, err := r.repo.IsAncestor(ctx, j.tip, pushed.Tip)
	if err != nil {
		return err
	}
	j.Onto = pushed.Remote + "/" + pushed.Branch
	if !behind && (r.onlyFollow || r.family.Protected(j.Branch) && !r.Merge) {
		r.w.Log.Warn(fmt.Sprintf("%s lacks %s of %s, and has others", j.Branch, text.Count(len(incoming.Foreign), "commit"), j.Onto),
			problem.RunOn("take them in", "sync", j.Name))
		return nil
	}

	// A fast-forward would bring back any commits that were dropped here.
	keepsDrop := j.shouldCherryPick(incoming) && !r.onlyFollow && !r.family.Protected(j.Branch)
	if behind && !keepsDrop {
		j.tip = pushed.Tip
	} else if err := j.combine(ctx, pushed.Tip, incoming, rewrite, onto, since); err != nil {
		j.notes.TakingIn = pushed.Tip
		return err
	}
	j.takenIn = pushed.Tip
	tookIn := fmt.Sprintf("took in %s from %s", text.Count(len(incoming.Foreign), "commit"), j.Onto)
	if len(incoming.Dropped) > 0 {
		tookIn += fmt.Sprintf(" (including %d that had been dropped here)", len(incoming.Dropped))
	}
	j.done = append(j.done, tookIn)
	return nil
}

// shouldCherryPick reports whether the remote's commits should be cherry-picked onto the branch. That is the case if
// they are built on older versions of our commits.
func (j *job) shouldCherryPick(incoming lineage.Incoming) bool {
	mayMerge := j.r.Merge && len(incoming.Outdated) == 0 // A merge would bring the outdated commits back.
	return incoming.Replaced && !mayMerge && !slices.ContainsFunc(incoming.Foreign, git.Commit.IsMerge)
}

// combine adds the remote's commits to a branch that also has commits which the remote lacks.
func (j *job) combine(ctx context.Context, pushed string, incoming lineage.Incoming, rewrite lineage.Rewrite, onto, since string) error {
	own, err := j.r.repo.Picks(ctx, j.tip, pushed, onto, cmp.Or(since, onto))
	if err != nil {
		return err
	}
	rest, err := j.r.family.AfterRewrite(ctx, rewrite, own)
	if err != nil {
		return err
	}
	onlyAdded := rest.OnlyAddedCommits && len(incoming.Outdated) == 0
	if onlyAdded && (!j.r.Merge || rewrite.Alters()) { // A merge would bring back what was amended away.
		return j.rebase(ctx, pushed, rest.Commits)
	}
	if j.shouldCherryPick(incoming) {
		j.byHand = func(ctx context.Context, g git.Git) error { return g.PickByHand(ctx, incoming.Foreign) }
		before := j.tip
		if err := j.replay(ctx, j.tip, incoming.Foreign, pushed); err != nil || j.tip != before {
			return err
		}
		return j.merge(ctx, pushed, "") // They add nothing, so only a merge shows that they were taken in.
	}
	if j.r.Merge || incoming.Replaced || slices.ContainsFunc(own, git.Commit.IsMerge) {
		return j.merge(ctx, pushed, "")
	}
	return j.rebase(ctx, pushed, rest.Commits)
}

// purgedFrom finds the commits that were removed from the remote's trunk, and that a branch at tip still has. The
// result is only advice, so errors are ignored.
func (r *run) purgedFrom(ctx context.Context, branch, tip string) lineage.Withdrawn {
	purged, _ := r.family.In(r.repo).Purged(ctx, r.purge, branch, tip)
	return purged
}
