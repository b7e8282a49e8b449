package syncing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/activework/activework/internal/branch/forge"
	"github.com/activework/activework/internal/branch/landed"
	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/git"
	"github.com/activework/activework/internal/sys/problem"
	"github.com/activework/activework/internal/sys/text"
)

// build makes the branch's new commits, and touches no checkout.
func (j *job) build(ctx context.Context) error {
	if j.notes.Pull != 0 {
		return j.followPull(ctx)
	}
	onto, since, err := j.findBase(ctx)
	if err != nil {
		return err
	}
	if err := j.takeIn(ctx, onto, since); err != nil || j.r.onlyFollow {
		return err
	}
	if j.r.family.Protected(j.Branch) { // Its history is shared, so it only follows its remote.
		j.Onto = j.r.family.RemoteBranchOf(j.Branch).Remote + "/" + j.Branch
		return nil
	}
	if j.tip != j.old {
		if _, since, err = j.findBase(ctx); err != nil {
			return err
		}
	}
	j.Onto = cmp.Or(j.parent, j.r.family.Trunk)
	return j.moveOnto(ctx, onto, since)
}

// findBase returns onto, the commit that the branch is to be built on. It also returns since, the parent's commit
// that the branch is built on now, or "".
func (j *job) findBase(ctx context.Context) (onto, since string, err error) {
	onto = j.r.purge.ReplaceIfPurged(j.r.trunk.Commit)
	if j.parent != "" {
		if onto, err = j.r.newest(ctx, j.parent); err != nil {
			return "", "", err
		}
	}
	since, err = j.r.family.Fork(ctx, j.r.repo, j.Branch, j.tip, onto)
	return onto, since, err
}

// moveOnto puts the branch's own commits on top of its parent or trunk.
func (j *job) moveOnto(ctx context.Context, onto, since string) error {
	r := j.r
	if r.family.RecordedParent(ctx, j.Branch) != "" {
		j.notes = r.family.StackOn(j.notes.WithFork(since).WithFork(onto), j.Onto)
		j.noteLeftOut(ctx, since)
	}
	if ahead, err := j.isAheadOfParent(ctx, onto); ahead || err != nil {
		return err
	}
	own, err := r.repo.Picks(ctx, j.tip, onto, cmp.Or(since, onto))
	if err != nil {
		return err
	}
	if since == "" {
		current, err := r.repo.IsAncestor(ctx, onto, j.tip)
		if current || err != nil {
			return err
		}
	}

	switch hasMerges := slices.ContainsFunc(own, git.Commit.IsMerge); {
	case len(own) == 0:
		j.tip = onto
		if since == "" {
			j.done = append(j.done, "fast-forwarded to "+j.Onto)
		} else {
			j.done = append(j.done, "moved to "+j.Onto)
		}
		return nil
	case len(own[0].Parents) == 0:
		return trunk.NoSharedHistory(j.Name, j.Onto)
	case r.Merge || hasMerges: // A rebase would drop what was edited in a merge commit.
		current, err := r.repo.IsAncestor(ctx, onto, j.tip)
		if current || err != nil {
			return err
		}
		j.done = append(j.done, "merged "+j.Onto)
		return j.merge(ctx, onto, since)
	}

	err = j.rebase(ctx, onto, own)
	if _, conflicts := errors.AsType[*git.Conflict](err); conflicts {
		if rest := j.dropLandedCommits(ctx, own); len(rest) < len(own) {
			own = rest
			err = j.rebase(ctx, onto, own)
		}
	}
	j.done = append(j.done, fmt.Sprintf("rebased %s onto %s", text.Count(len(own), "commit"), j.Onto))
	return err
}

// noteLeftOut adds to the result that the commits up to since are left out. It says nothing if the parent
// itself dropped them, or if they have landed.
func (j *job) noteLeftOut(ctx context.Context, since string) {
	family := j.r.family
	switch {
	case since == "":
	case family.HasLostParent(ctx, j.Branch):
		j.done = append(j.done, "left out the commits of "+family.RecordedParent(ctx, j.Branch)+", which is gone")
	case family.RecordedParent(ctx, j.Branch) == family.Trunk && !family.ReadOnlyJudge().VerdictOnCommit(ctx, since).OnTrunk():
		j.done = append(j.done, "left out the commits of an earlier parent, up to "+text.ShortID(since))
	}
}

// isAheadOfParent reports whether the branch is built on commits that someone pushed to its parent, and that the
// local parent lacks. Moving onto the local parent would lose those commits, so it warns.
func (j *job) isAheadOfParent(ctx context.Context, onto string) (bool, error) {
	r := j.r
	if j.parent == "" || r.movedTo(j.parent) != "" || r.family.Tip(j.parent) == "" {
		return false, nil
	}
	pushed := r.family.RemoteBranchOf(j.parent)
	if pushed.Tip == "" || pushed.Tip == onto {
		return false, nil
	}
	incoming, err := r.family.Incoming(ctx, j.parent, pushed.Tip)
	if err != nil || len(incoming.Foreign) == 0 {
		return false, err
	}
	ahead, err := r.repo.IsAncestor(ctx, incoming.Foreign[0].OID, j.tip)
	if ahead {
		r.w.Log.Warn(fmt.Sprintf("%s stays on %s/%s, which has commits that %s has not taken in", j.Branch, pushed.Remote, pushed.Branch, j.parent),
			problem.RunOn("first", "sync", r.view.NameOfBranch(j.parent)))
	}
	return ahead, err
}

// dropLandedCommits drops the branch's first commits if trunk has their work in another form, such as a squash.
func (j *job) dropLandedCommits(ctx context.Context, own []git.Commit) []git.Commit {
	const mostTried = 100
	var prefixes []landed.Branch
	for _, commit := range own[:min(len(own), mostTried)] {
		prefixes = append(prefixes, landed.Branch{Tip: commit.OID})
	}
	for i, verdict := range slices.Backward(j.r.family.ReadOnlyJudge().Verdicts(ctx, prefixes)) {
		if verdict.State == landed.Landed && j.parent == "" {
			return own[i+1:]
		}
	}
	return own
}

func (j *job) rebase(ctx context.Context, onto string, own []git.Commit) error {
	if len(own) > 0 {
		j.byHand = func(ctx context.Context, g git.Git) error { return g.RebaseByHand(ctx, onto, own[0].Parents[0]) }
	}
	return j.replay(ctx, onto, own, onto)
}

// replay copies commits on top of onto. Target is the commit that brings in new files.
func (j *job) replay(ctx context.Context, onto string, picks []git.Commit, target string) error {
	j.target = target
	replayer, err := j.r.newReplayer()
	if err != nil {
		return err
	}
	tip, err := replayer.Replay(ctx, onto, picks)
	if err != nil {
		return err
	}
	j.tip = tip
	return j.vouchForRebased(ctx, onto, picks)
}

// merge merges theirs into the branch. If since is not "", the merge treats it as an ancestor of theirs.
func (j *job) merge(ctx context.Context, theirs, since string) error {
	message := fmt.Sprintf("Merge %s into %s\n", j.Onto, j.Branch)
	j.target = theirs
	j.byHand = func(ctx context.Context, g git.Git) error { return g.MergeByHand(ctx, theirs, message) }
	replayer, err := j.r.newReplayer()
	if err != nil {
		return err
	}
	asMerged := theirs
	if since != "" {
		if asMerged, err = replayer.ScratchCommit(ctx, theirs+"^{tree}", theirs, since); err != nil {
			return err
		}
	}
	trailer, err := j.leftOutTrailer(ctx, theirs, since)
	if err != nil {
		return err
	}
	tree, err := replayer.Merge(ctx, j.tip, asMerged)
	if err != nil {
		return err
	}
	tip, err := replayer.MergeCommit(ctx, message+trailer, tree, j.tip, theirs)
	if err == nil {
		j.tip = tip
	}
	return err
}

// leftOutTrailer returns the trailer for a merge that takes a parent's work out of the branch, and otherwise "".
func (j *job) leftOutTrailer(ctx context.Context, theirs, since string) (string, error) {
	if since == "" || j.r.DryRun {
		return "", nil
	}
	leavesOut, err := j.r.family.LeavesOut(ctx, since, theirs)
	if !leavesOut {
		return "", err
	}
	return "\n" + lineage.LeftOutTrailer + since + "\n", nil
}

// followPull moves a pull request's worktree to the present head, and puts any local commits on top.
func (j *job) followPull(ctx context.Context) error {
	j.Onto = fmt.Sprintf("pull request %d", j.notes.Pull)
	if j.head == "" {
		head, err := lineage.FetchHead(ctx, j.r.w, j.notes.Remote, forge.HeadRefs(j.notes.Pull)...)
		if err != nil {
			return err
		}
		if head.Ref == "" {
			return problem.New(problem.Failed, problem.NotFound, "%s no longer has the %s", j.notes.Remote, j.Onto)
		}
		j.head = head.Commit
		if !j.r.DryRun {
			if err := txn.RecordPull(ctx, j.r.w, head); err != nil {
				return err
			}
		}
	}
	j.notes.MayBeFromFork = j.notes.MayBeFromFork || j.head != j.notes.PullHead
	earlier, err := j.r.repo.ExistingCommits(ctx, append([]string{j.notes.PullHead, j.head}, j.notes.Forks...))
	if err != nil {
		return err
	}
	j.notes = j.notes.WithFork(j.notes.PullHead)
	j.notes.PullHead = j.head
	own, err := j.r.repo.Picks(ctx, j.tip, earlier...)
	if err != nil {
		return err
	}
	j.done = append(j.done, "moved to the head of "+j.Onto)
	if !slices.ContainsFunc(own, git.Commit.IsMerge) {
		return j.rebase(ctx, j.head, own)
	}
	if current, err := j.r.repo.IsAncestor(ctx, j.head, j.tip); current || err != nil {
		return err
	}
	return j.merge(ctx, j.head, "")
}
