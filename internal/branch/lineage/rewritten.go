package lineage

import (
	"cmp"
	"context"
	"slices"

	"github.com/activework/activework/internal/branch/trunk"
	"github.com/activework/activework/internal/sys/git"
)

// Rewrite is what someone else has done to the history of a remote's branch, since this clone last pushed it.
type Rewrite struct {
	pushed trunk.RemoteBranch
	// tips are the commits at which this clone has seen the remote branch, oldest first.
	tips []string
	// gone lists the commits that the remote branch no longer has, oldest first.
	gone []git.Commit
	// dropped lists the gone commits whose work the remote branch has in no other form.
	dropped []git.Commit
	// altered lists the gone commits that were replaced by a version with some of their work taken out.
	altered []alteration
}

// alteration is a commit that someone amended on a remote branch. Tip is where the branch was while it had the
// commit, and now is the amended version.
type alteration struct {
	git.Commit
	tip string
	now git.Commit
}

// Alters reports whether a commit was amended in a way that takes something out.
func (r Rewrite) Alters() bool { return len(r.altered) > 0 }

// RewriteOf compares a remote branch with its earlier states. It ignores the commits of a parent branch.
func (f *Family) RewriteOf(ctx context.Context, pushed trunk.RemoteBranch) (rewrite Rewrite, err error) {
	rewrite.pushed = pushed
	if rewrite.tips, err = f.tipsSincePush(ctx, pushed); err != nil || len(rewrite.tips) < 2 {
		return rewrite, err
	}
	var uncopied []git.Commit
	for _, tip := range rewrite.tips {
		fork, err := f.Fork(ctx, f.repo, pushed.Branch, tip, pushed.Tip)
		if err != nil {
			return rewrite, err
		}
		gone, err := f.repo.Picks(ctx, tip, append(f.TrunkTips(), pushed.Tip, cmp.Or(fork, pushed.Tip))...)
		if err != nil {
			return rewrite, err
		}
		gone = slices.DeleteFunc(gone, func(commit git.Commit) bool { return commit.IsMerge() || hasCommit(rewrite.gone, commit) })
		if len(gone) == 0 {
			continue
		}
		rewrite.gone = append(rewrite.gone, gone...)
		copied, err := f.repo.CherryPicked(ctx, pushed.Tip, tip)
		if err != nil {
			return rewrite, err
		}
		gone = slices.DeleteFunc(gone, func(commit git.Commit) bool { return copied[commit.OID] })
		altered, err := f.alterations(ctx, pushed.Tip, tip, gone)
		if err != nil {
			return rewrite, err
		}
		rewrite.altered = append(rewrite.altered, altered...)
		uncopied = append(uncopied, slices.DeleteFunc(gone, func(commit git.Commit) bool { return hasVersionOf(uncopied, commit) })...)
	}
	rewrite.dropped, err = f.missingFrom(ctx, pushed.Tip, uncopied)
	return rewrite, err
}

// alterations pairs commits from an earlier tip with their versions in the present tip. It returns nothing if the
// present tip has all the work of the earlier tip.
func (f *Family) alterations(ctx context.Context, present, earlier string, commits []git.Commit) ([]alteration, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	if whole, err := f.addsNothing(ctx, present, earlier); whole || err != nil {
		return nil, err
	}
	versions, err := f.repo.Picks(ctx, present, append(f.TrunkTips(), earlier)...)
	var altered []alteration
	for _, commit := range commits {
		if at := slices.IndexFunc(versions, func(other git.Commit) bool { return other.Identity == commit.Identity }); at >= 0 {
			altered = append(altered, alteration{Commit: commit, tip: earlier, now: versions[at]})
		}
	}
	return altered, err
}

// tipsSincePush lists the commits that a remote's branch has been seen at, from this clone's last push on.
func (f *Family) tipsSincePush(ctx context.Context, pushed trunk.RemoteBranch) ([]string, error) {
	if pushed.Tip == "" {
		return nil, nil
	}
	log, err := f.repo.TrackingLog(ctx, pushed.Remote, pushed.Branch)
	var tips []string
	for _, entry := range log {
		if entry.Message == git.PushReason {
			tips = nil
		}
		tips = append(tips, entry.OID)
	}
	if err != nil || len(tips) < 2 {
		return nil, err
	}
	existing, err := f.repo.ExistingCommits(ctx, tips)
	return slices.DeleteFunc(tips, func(tip string) bool { return !slices.Contains(existing, tip) }), err
}

// missingFrom returns the commits whose work tip does not have, either as a rebased copy or in a squash.
func (f *Family) missingFrom(ctx context.Context, tip string, commits []git.Commit) ([]git.Commit, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	present, err := f.repo.Picks(ctx, tip, f.TrunkTips()...)
	if err != nil {
		return nil, err
	}
	var lacking []git.Commit
	for i, commit := range slices.Backward(commits) {
		if hasVersionOf(present, commit) {
			continue
		}
		squashed, err := f.hasSquashOf(ctx, tip, commit.OID)
		if err != nil {
			return nil, err
		}
		if squashed && i == len(commits)-1 { // A squash of the newest commit includes the older commits too.
			return nil, nil
		}
		if !squashed {
			lacking = slices.Insert(lacking, 0, commit)
		}
	}
	return lacking, nil
}

// hasSquashOf reports whether tip has a commit's work in other commits. If tip is merely an ancestor of the
// commit, the answer is no, even if their files are the same.
func (f *Family) hasSquashOf(ctx context.Context, tip, commit string) (bool, error) {
	behind, err := f.repo.IsAncestor(ctx, tip, commit)
	if behind || err != nil {
		return false, err
	}
	return f.addsNothing(ctx, tip, commit)
}

// hasVersionOf reports whether a commit is among some others, as it is or rebased.
func hasVersionOf(others []git.Commit, commit git.Commit) bool {
	return slices.ContainsFunc(others, func(other git.Commit) bool { return other.Identity == commit.Identity })
}

func hasCommit(commits []git.Commit, commit git.Commit) bool {
	return slices.ContainsFunc(commits, func(other git.Commit) bool { return other.OID == commit.OID })
}
