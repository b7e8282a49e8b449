package lineage

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// LeftOut is what a branch gives up when it moves from the parent's commit that it stands on to a new base.
type LeftOut struct {
	// Stale lists the parent's commits that the new base lacks. Most have merely been rebased, amended or squashed.
	Stale []git.Commit
	// Lost lists the stale commits of which the new base has no version.
	Lost []git.Commit
	// MovedBack is set if the new base is the old one without its newest commits. That is how people split a
	// branch in two, so those commits may be meant for the child.
	MovedBack bool
}

// LeftOut returns the parent's commits that some work would give up by moving onto a new base.
func (f *Family) LeftOut(ctx context.Context, work Work, onto string) (LeftOut, error) {
	stale, err := f.Graph.Beyond(ctx, work.Fork, onto)
	if err != nil || len(stale) == 0 {
		return LeftOut{}, err
	}
	newer, err := f.Graph.Beyond(ctx, onto, work.Fork)
	if err != nil {
		return LeftOut{}, err
	}
	before, after := WithoutMerges(stale), WithoutMerges(newer)
	lost, err := f.withoutVersionIn(ctx, after, before)
	if err != nil || len(lost) == 0 {
		return LeftOut{Stale: stale}, err
	}
	if settled, err := f.losesNothing(ctx, work, onto); settled || err != nil {
		return LeftOut{Stale: stale}, err
	}
	areNewest := lost[0].OID == before[len(before)-len(lost)].OID
	return LeftOut{Stale: stale, Lost: lost, MovedBack: areNewest && len(withoutIdentityIn(before, after)) == 0}, nil
}

// withoutVersionIn returns the commits of which none of the others is a version.
func (f *Family) withoutVersionIn(ctx context.Context, others, commits []git.Commit) ([]git.Commit, error) {
	lacking := withoutIdentityIn(others, commits)
	unmatched := withoutIdentityIn(commits, others)
	if len(lacking) == 0 || len(unmatched) == 0 {
		return lacking, nil
	}
	prints, err := f.printsByID(ctx, slices.Concat(lacking, unmatched))
	return slices.DeleteFunc(lacking, func(commit git.Commit) bool {
		return slices.ContainsFunc(unmatched, func(other git.Commit) bool { return prints[other.OID].IsVersionOf(prints[commit.OID]) })
	}), err
}

// withoutIdentityIn returns the commits whose Identity none of the others has.
func withoutIdentityIn(others, commits []git.Commit) []git.Commit {
	known := map[string]bool{}
	for _, other := range others {
		known[other.Identity] = true
	}
	return slices.DeleteFunc(slices.Clone(commits), func(commit git.Commit) bool { return known[commit.Identity] })
}

// losesNothing reports whether the work can leave its fork without losing any changes. Either the fork's changes are in trunk or the new base
// in another form, such as a squash, or an earlier sync --merge has taken them out already.
func (f *Family) losesNothing(ctx context.Context, work Work, onto string) (bool, error) {
	if work.HasMerges() {
		tip := work.Commits[len(work.Commits)-1].OID
		if merge, err := f.repo.NewestMergeWithLine(ctx, tip, work.Fork, LeftOutTrailer+work.Fork); merge != "" || err != nil {
			return true, err
		}
	}
	if squashed, err := f.hasSquashOf(ctx, onto, work.Fork); squashed || err != nil {
		return squashed, err
	}
	return f.ReadOnlyJudge().VerdictOnCommit(ctx, work.Fork).OnTrunk(), nil
}

// hasSquashOf reports whether tip has all the changes up to a commit, in other commits. If tip is merely an
// ancestor of the commit, the answer is no, even if their files are the same.
func (f *Family) hasSquashOf(ctx context.Context, tip, commit string) (bool, error) {
	if _, isKnown := f.Graph.Commit(commit); !isKnown {
		return false, nil
	}
	if isBehind, err := f.Contains(ctx, commit, tip); isBehind || err != nil {
		return false, err
	}
	merged, own, err := f.tryMerge(ctx, tip, commit)
	return merged != "" && merged == own, err
}

// tryMerge returns the tree that merging other into tip would give, and tip's own tree. After a conflict, merged is "".
func (f *Family) tryMerge(ctx context.Context, tip, other string) (merged, own string, err error) {
	trials, err := f.repo.TryMerges(ctx, []git.Span{{From: tip, To: other}, {From: tip, To: tip}})
	if err != nil {
		return "", "", err
	}
	return trials[0].Tree, trials[1].Tree, nil
}

// RefuseMovedBack is the refusal to choose for the user what becomes of the commits that a parent has given up.
func (f *Family) RefuseMovedBack(branch, parent string, lost []git.Commit) error {
	name := f.view.NameOfBranch(branch)
	return problem.New(problem.Refused, problem.Diverged, "%s stands on %s that its parent %s no longer has: %s", branch, text.Count(len(lost), "commit"), parent, Describe(lost)).
		Hint(problem.RunOn("keep them in "+branch, "sync", name, "--parent-commits=keep"), problem.RunOn("or drop them", "sync", name, "--parent-commits=drop"))
}

// LeftOutTrailer marks a merge commit that takes a parent's work out of a branch. The parent's commits stay in the
// branch's history. If that history became trunk's, git would count those commits as merged, and no later merge
// would bring their changes.
const LeftOutTrailer = "Leaves-out: "

// LeavesOut reports whether a branch loses changes by moving from fork to onto. If the two commits conflict, onto
// counts as the newer version of those changes, and the answer is no.
func (f *Family) LeavesOut(ctx context.Context, fork, onto string) (bool, error) {
	merged, own, err := f.tryMerge(ctx, onto, fork)
	return merged != "" && merged != own, err
}

// CheckNothingLeftOut refuses a branch that has a merge commit with LeftOutTrailer, since its history must not
// become part of onto. Squash is the command that lands the branch without its history.
func CheckNothingLeftOut(ctx context.Context, repo *git.Repo, branch, tip, onto string, squash problem.Hint) error {
	merge, err := repo.NewestMergeWithLine(ctx, tip, onto, LeftOutTrailer)
	if err != nil || merge == "" {
		return err
	}
	return problem.New(problem.Failed, problem.Conflict, "%s has commits of a parent whose work %s took out, and after a merge git would count that work as landed", branch, text.ShortID(merge)).
		Hint(squash)
}
