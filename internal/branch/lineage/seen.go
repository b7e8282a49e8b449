package lineage

import (
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/repo/state"
	"github.com/activework/activework/internal/sys/git"
)

// People also push and pull with plain git, so the record of what was seen may be out of date. This file brings it up
// to date, but only to a tip that this clone has pushed, or that the local branch has contained.

// remoteMove is one state that a remote-tracking branch has been in.
type remoteMove struct {
	state.Position
	// isOurPush is set if a push from this clone made it.
	isOurPush bool
}

// mostMoves bounds how far back a reflog is read.
const mostMoves = 50

// movesSince lists the states of a remote-tracking branch after one that is known, up to the present tip.
func (f *Family) movesSince(ctx context.Context, ref string, known state.Position, tip string) ([]remoteMove, error) {
	log, err := f.repo.TrackingLog(ctx, ref)
	if err != nil {
		return nil, err
	}
	first := known.Moves
	if first == 0 || first > len(log) || log[first-1].OID != known.Tip { // Git may have expired some entries.
		first = afterLast(log, known.Tip)
	}
	last := known.Tip
	var moves []remoteMove
	for i := max(first, len(log)-mostMoves); i < len(log); i++ {
		last = log[i].OID
		moves = append(moves, remoteMove{Position: state.Position{Tip: last, Moves: i + 1}, isOurPush: log[i].Message == git.PushReason})
	}
	if tip != last && tip != "" {
		moves = append(moves, remoteMove{Position: state.Position{Tip: tip, Moves: len(log)}})
	}
	return moves, nil
}

// afterLast returns the index after the last entry at a commit, or 0 if there is none.
func afterLast(log []git.LogEntry, commit string) int {
	for i, entry := range slices.Backward(log) {
		if entry.OID == commit {
			return i + 1
		}
	}
	return 0
}

// refresh is the update of what one branch has seen.
type refresh struct {
	*Family
	branch string
	seen   state.Seen
	// everAt lists the commits that the local branch has been at. Lately has only those since seen was recorded.
	everAt, lately []string
}

// refreshSeen returns what a branch has seen of a remote branch, and where the remote branch is now.
func (f *Family) refreshSeen(ctx context.Context, branch string, remote trunk.RemoteBranch) (seen state.Seen, now state.Position, err error) {
	r := &refresh{Family: f, branch: branch}
	if r.seen, err = f.recordedSeen(ctx, branch, remote); err != nil {
		return seen, now, err
	}
	moves, err := f.movesSince(ctx, remote.Ref(), r.seen.Position, remote.Tip)
	if err != nil || len(moves) == 0 {
		return r.seen, r.seen.Position, err
	}
	if err := r.load(ctx, moves); err != nil {
		return seen, now, err
	}
	before := r.seen.Position
	for _, move := range moves {
		if err := r.consider(ctx, move); err != nil {
			return seen, now, err
		}
	}
	if r.seen.Position != before {
		r.seen.LocalTip = f.Tip(branch)
	}
	return r.seen, moves[len(moves)-1].Position, nil
}

// recordedSeen returns the record's own account, with its commits listed. It leaves out those that have reached trunk.
func (f *Family) recordedSeen(ctx context.Context, branch string, remote trunk.RemoteBranch) (state.Seen, error) {
	seen := f.Record(branch).Seen
	if seen.Ref != remote.Ref() {
		return state.Seen{Ref: remote.Ref(), LocalTip: seen.LocalTip}, nil
	}
	if len(seen.Commits) == 0 && !seen.Partial {
		commits, err := f.ownPrints(ctx, branch, seen.Tip, seen)
		listed := afterTakingIn(seen, seen.Position, commits)
		seen.Commits = listed.Commits
		return seen, err
	}
	if err := f.Graph.Load(ctx, seen.Tip); err != nil {
		return seen, err
	}
	var outside []string
	for _, commit := range seen.Commits {
		f.prints.add(commit.ID, commit.Print)
		if _, isBeyondTrunk := f.Graph.Commit(commit.ID); !isBeyondTrunk {
			outside = append(outside, commit.ID)
		}
	}
	if err := f.Graph.Load(ctx, outside...); err != nil { // Git may have pruned the tip, and not these.
		return seen, err
	}
	existing, err := f.repo.ExistingCommits(ctx, outside)
	seen.Commits = slices.DeleteFunc(slices.Clone(seen.Commits), func(commit state.SeenCommit) bool {
		_, isBeyondTrunk := f.Graph.Commit(commit.ID)
		return !isBeyondTrunk && slices.Contains(existing, commit.ID)
	})
	return seen, err
}

// ownPrints returns the prints of a branch's own commits up to tip. A seen commit counts even if the parent has it now.
func (f *Family) ownPrints(ctx context.Context, branch, tip string, seen state.Seen) ([]state.Print, error) {
	work, err := f.WorkOf(ctx, branch, tip)
	if err != nil {
		return nil, err
	}
	below, err := f.Graph.Beyond(ctx, work.Fork)
	if err != nil {
		return nil, err
	}
	below = slices.DeleteFunc(below, func(commit git.Commit) bool {
		return !slices.ContainsFunc(seen.Commits, func(old state.SeenCommit) bool { return old.ID == commit.OID || old.Copy == commit.OID })
	})
	return f.printsOf(ctx, append(below, work.Commits...))
}

// load reads where the local branch has been, and the commits of all those states.
func (r *refresh) load(ctx context.Context, moves []remoteMove) error {
	log, err := r.repo.Reflog(ctx, r.branch)
	if err != nil {
		return err
	}
	tip := r.Tip(r.branch)
	r.everAt = append(tipsOf(log), tip)
	r.lately = append(tipsOf(log[afterLast(log, r.seen.LocalTip):]), tip)
	tips := slices.Clone(r.everAt)
	for _, move := range moves {
		tips = append(tips, move.Tip)
	}
	return r.Graph.Load(ctx, tips...)
}

// consider advances what was seen to one state of the remote branch, if the local branch has pushed it or taken it in.
func (r *refresh) consider(ctx context.Context, move remoteMove) error {
	if exists, err := r.repo.ExistingCommits(ctx, []string{move.Tip}); len(exists) == 0 || err != nil {
		return err
	}
	holders := r.lately
	if move.isOurPush { // The push may have come from another local branch, or from an earlier one of this name.
		holders = r.everAt
	}
	lacking, err := r.Graph.Beyond(ctx, move.Tip, holders...)
	if err != nil || len(lacking) > 0 && move.Tip != r.seen.Resolving {
		return err
	}
	commits, err := r.ownPrints(ctx, r.branch, move.Tip, r.seen)
	if err != nil {
		return err
	}
	if move.isOurPush {
		r.seen = afterPush(r.seen, move.Position, commits)
		r.dropped.clear(r.seen.Ref, commits)
		return nil
	}

	theirs := sideOf(commits, r.seen.Commits, isTheirCopy)
	isTakenIn := true
	switch {
	case len(lacking) > 0:
		isTakenIn, err = r.hasResolved(ctx, theirs)
	case theirs.Rewrote() && len(theirs.Changed)+len(theirs.Added) == 0:
		isTakenIn, err = r.hasFollowedBack(ctx, move.Tip, theirs.Gone)
	}
	if isTakenIn && err == nil {
		r.noteDropped(r.seen.Ref, theirs)
		r.seen = afterTakingIn(r.seen, move.Position, commits)
	}
	return err
}

// hasResolved reports whether a person has finished taking in their commits: the branch has a version of each new one.
func (r *refresh) hasResolved(ctx context.Context, theirs Side) (bool, error) {
	ours, err := r.ownPrints(ctx, r.branch, r.Tip(r.branch), r.seen)
	isMissing := func(commit state.Print) bool { return !hasVersionOf(ours, commit) }
	return !theirs.Rewrote() && !slices.ContainsFunc(theirs.Added, isMissing), err
}

// hasFollowedBack reports whether the local branch has dropped the commits that the remote branch has lost. Containing
// the remote's new tip is no proof, since the local branch always did. So its other commits must touch none of the lost commits' files.
func (r *refresh) hasFollowedBack(ctx context.Context, remoteTip string, gone []state.SeenCommit) (bool, error) {
	ours, err := r.ownPrints(ctx, r.branch, r.Tip(r.branch), r.seen)
	if err != nil {
		return false, err
	}
	kept, err := r.ownPrints(ctx, r.branch, remoteTip, r.seen)
	if err != nil {
		return false, err
	}
	others, lacking := withoutCopies(ours, kept)
	if len(others) == 0 || len(lacking) > 0 {
		return len(lacking) == 0, nil
	}

	var spans []git.Span
	for _, commit := range r.Commits(slices.Concat(PrintsOf(gone), others)) {
		if len(commit.Parents) == 0 { // Git has pruned it.
			return false, nil
		}
		spans = append(spans, git.Span{From: commit.Parents[0], To: commit.OID})
	}
	changedByGone := map[string]bool{}
	overlaps := false
	err = r.repo.Diffs(ctx, spans, func(i int, change git.Change) {
		if i < len(gone) {
			changedByGone[change.Path] = true
		} else if changedByGone[change.Path] {
			overlaps = true
		}
	})
	return !overlaps, err
}
