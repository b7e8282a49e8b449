package syncing

import (
	"context"
	"fmt"

	"github.com/activework/activework/internal/branch/lineage"
	"github.com/activework/activework/internal/repo/txn"
	"github.com/activework/activework/internal/sys/git"
)

// replay copies commits on top of onto, and makes the result the job's tip. Arriving is the commit that brings in new files.
func (j *job) replay(ctx context.Context, onto string, picks []git.Commit, arriving string) error {
	family := j.r.family
	j.byHand = stepByHand{arriving: arriving, run: func(ctx context.Context, g git.Git) error { return g.ReplayByHand(ctx, onto, picks) }}
	dropped, err := family.DroppedAmong(ctx, picks)
	if err != nil {
		return err
	}
	replayed, err := j.r.replayer.Replay(ctx, onto, picks)
	if err != nil {
		return err
	}
	if err := family.Graph.Add(ctx, onto, replayed.Made); err != nil {
		return err
	}
	family.MarkCopies(dropped, replayed.Copies)
	j.tip = replayed.Tip
	j.replays = append(j.replays, replayed)
	return j.vouchForCopies(ctx, onto, picks)
}

// merge merges theirs into the branch. If theirs is a rewritten parent, the merge also takes out the changes that the parent has dropped.
func (j *job) merge(ctx context.Context, theirs string, leftOut lineage.LeftOut) (err error) {
	r := j.r
	message := fmt.Sprintf("Merge %s into %s\n", j.Onto, j.Branch)
	j.byHand = stepByHand{arriving: theirs, run: func(ctx context.Context, g git.Git) error { return g.MergeByHand(ctx, theirs, message) }}
	j.byHand.keepsDropped = len(leftOut.Lost) > 0
	asMerged, trailer := theirs, ""
	if len(leftOut.Stale) > 0 {
		fork := leftOut.Stale[len(leftOut.Stale)-1].OID
		if asMerged, err = r.repo.ScratchCommit(ctx, theirs+"^{tree}", theirs, fork); err != nil {
			return err
		}
		leavesOut, err := r.family.LeavesOut(ctx, fork, theirs)
		if err != nil {
			return err
		}
		if leavesOut || len(leftOut.Lost) > 0 {
			trailer = "\n" + lineage.LeftOutTrailer + fork + "\n"
		}
	}
	tree, err := r.replayer.Merge(ctx, j.tip, asMerged)
	if err != nil {
		return err
	}
	tip, err := r.repo.CommitTree(ctx, git.NewCommit{Tree: tree, Parents: []string{j.tip, theirs}, Message: message + trailer})
	if err == nil {
		j.tip = tip
	}
	return err
}

// hasUnread calls lineage.HasUnread. A dry run skips the check: it runs no hook, and its
// commits are not in the repository.
func (j *job) hasUnread(ctx context.Context, commits ...string) (bool, error) {
	if j.r.DryRun {
		return false, nil
	}
	return lineage.HasUnread(ctx, j.r.w, commits...)
}

// vouchForCopies marks the commits that were just replayed as vouched for, if the originals were.
func (j *job) vouchForCopies(ctx context.Context, onto string, originals []git.Commit) error {
	if len(originals) == 0 {
		return nil
	}
	if unread, err := j.hasUnread(ctx, j.tip); !unread || err != nil {
		return err
	}
	if unread, err := j.hasUnread(ctx, lineage.IDs(originals)...); unread || err != nil {
		return err
	}
	return txn.VouchForCopies(ctx, j.r.w, onto, j.tip)
}
