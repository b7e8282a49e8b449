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
	pushed trunk.Copy
	// tips are the commits that it has been seen at, oldest first.
	tips []string
	// gone lists the commits that it no longer has, oldest first.
	gone []git.Commit
	// dropped lists those of them whose work it has in no other form.
	dropped []git.Commit
	// altered lists those that it has in a version that leaves out some of their work.
	altered []alteration
}

// alteration is a commit that a remote's branch had when it was at tip, and the version that it has now.
type alteration struct {
	git.Commit
	tip string
	now git.Commit
}

// Alters reports whether a commit was amended in a way that takes something out.
func (r Rewrite) Alters() bool { return len(r.altered) > 0 }

// RewriteOf compares a remote's copy of a branch with its earlier states. A parent's commits do not count.
func (f *Family) RewriteOf(ctx context.Context, pushed trunk.Copy) (rewrite Rewrite, err error) {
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
		gone = slices.DeleteFunc(gone, func(commit git.Commit) bool { return commit.IsMerge() || has(rewrite.gone, commit) })
		if len(gone) == 0 {
			continue
		}
		rewrite.gone = append(rewrite.gone, gone...)
		copied, err := f.repo.Copied(ctx, pushed.Tip, tip)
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
	rewrite.dropped, err = f.lacking(ctx, pushed.Tip, uncopied)
	return rewrite, err
}

// alterations pairs some commits of an earlier tip with their present versions, unless the present tip has all of that one's work.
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
func (f *Family) tipsSincePush(ctx context.Context, pushed trunk.Copy) ([]string, error) {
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
	existing, err := f.repo.Existing(ctx, tips)
	return slices.DeleteFunc(tips, func(tip string) bool { return !slices.Contains(existing, tip) }), err
}

// lacking returns those of some commits whose work tip has neither as a rebased copy nor in a squash.
func (f *Family) lacking(ctx context.Context, tip string, commits []git.Commit) ([]git.Commit, error) {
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
		if squashed && i == len(commits)-1 { // A squash of the newest has all below it, though it may have changed their lines.
			return nil, nil
		}
		if !squashed {
			lacking = slices.Insert(lacking, 0, commit)
		}
	}
	return lacking, nil
}

// hasSquashOf reports whether tip has a commit's work in commits of its own. One that is merely behind it has not, even if their files are the same.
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

func has(commits []git.Commit, commit git.Commit) bool {
	return slices.ContainsFunc(commits, func(other git.Commit) bool { return other.OID == commit.OID })
}
